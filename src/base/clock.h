#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

/* Returns the time on the monotonic clock, in milliseconds. */
static inline int64_t clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Returns a deadline for pthread_cond_timedwait. */
static inline struct timespec clock_after_ms(int64_t ms)
{
    enum { NS_PER_MS = 1000000, NS_PER_S = 1000 * NS_PER_MS };
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    int64_t ns = time.tv_nsec + ms * NS_PER_MS;
    return (struct timespec){.tv_sec = time.tv_sec + ns / NS_PER_S, .tv_nsec = ns % NS_PER_S};
}

#endif
