#include "base/stack.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/compiler.h"

/* The costliest recursion, which derives the output schema, takes about 1.7 KiB for a repeated
 * element. The reserve is for the caller's frames and for ours that do not recurse. */
enum { BYTES_PER_LEVEL = 1792, RESERVED_BYTES = 32 * KIB };

/* Returns 0 if the system cannot tell. */
static uint64_t stack_size(void)
{
    /* For the main thread, pthread_getattr_np would parse /proc/self/maps on every call. */
    if (gettid() == getpid()) {
        struct rlimit limit;
        return getrlimit(RLIMIT_STACK, &limit) == 0 ? limit.rlim_cur : 0;
    }
    pthread_attr_t attributes;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstacksize(&attributes, &size);
        pthread_attr_destroy(&attributes);
    }
    return size;
}

int64_t stack_depth_limit(void)
{
    uint64_t size = stack_size();
    return size > RESERVED_BYTES ? (int64_t)((size - RESERVED_BYTES) / BYTES_PER_LEVEL) : 0;
}
