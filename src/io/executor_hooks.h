/* Callbacks through which the I/O layer checks for cancellation and borrows threads, which belong
 * to the executor. A zeroed struct means no cancellation and no threads. */
#ifndef IO_EXECUTOR_HOOKS_H
#define IO_EXECUTOR_HOOKS_H

#include "rowmill/common.h"

enum { CANCEL_INTERVAL_MS = 100 };

typedef void (*io_task)(void *context, size_t index);

typedef struct {
    /* Is called every CANCEL_INTERVAL_MS while a read is waiting or working. May be NULL. */
    bool (*is_cancelled)(void *context);
    void *context;

    /* Calls `task` once for each index below `count`, on up to `threads` threads, and returns when
     * all the calls have finished. */
    void (*run_tasks)(int threads, io_task task, void *context, size_t count);
    int threads;
    int64_t read_ahead_bytes; /* Roughly how many bytes the tasks may decode in advance. */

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
