/* Checks of the locking rules, for debug builds. */
#ifndef BASE_LOCK_H
#define BASE_LOCK_H

#include <assert.h>
#include <errno.h>
#include <pthread.h>

/* Asserts that a mutex, which must not be recursive, is locked. POSIX cannot tell which thread
 * holds it, so the check passes if another thread happens to. */
#define ASSERT_LOCKED(mutex) assert(pthread_mutex_trylock(mutex) == EBUSY)

#endif
