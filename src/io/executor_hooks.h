/* Callbacks through which the I/O layer checks for cancellation and borrows threads, which belong
 * to the executor. A zeroed struct means no cancellation and no threads. */
#ifndef IO_EXECUTOR_HOOKS_H
#define IO_EXECUTOR_HOOKS_H

#include <pthread.h>

#include "rowmill/common.h"

enum { CANCEL_INTERVAL_MS = 100 };

typedef struct {
    /* Is called every CANCEL_INTERVAL_MS while a read is waiting or working. May be NULL. */
    bool (*is_cancelled)(void *context);
    void *context;

    /* Starts one of up to `threads` threads, which the caller joins. Returns false on failure. */
    bool (*start_thread)(pthread_t *thread, void *(*run)(void *), void *argument);
    int threads;
    int64_t thread_memory; /* Roughly how many bytes those threads may hold together. */

    int64_t max_window_bytes; /* The largest window that zstd may ask for, or 0 for its default. */
} executor_hooks;

static inline rowmill_status fail_as_cancelled(rowmill_error *error)
{
    return rowmill_error_set(error, ROWMILL_CANCELLED, "the read was cancelled");
}

static inline rowmill_status hooks_check_cancelled(const executor_hooks *hooks,
                                                   rowmill_error *error)
{
    if (hooks->is_cancelled == NULL || !hooks->is_cancelled(hooks->context))
        return ROWMILL_OK;
    return fail_as_cancelled(error);
}

#endif
