/* What reading needs from the engine, which owns the threads. A zeroed struct offers nothing. */
#ifndef IO_EXECUTOR_HOOKS_H
#define IO_EXECUTOR_HOOKS_H

#include "rowmill/common.h"

enum { CANCEL_INTERVAL_MS = 100 };

typedef void (*io_task)(void *context, size_t index);

typedef struct {
    /* Asked at that interval while a read waits or works. */
    bool (*is_cancelled)(void *context);
    void *context;

    /* Calls `task` with each index below `count`, on up to `threads` threads, and waits. */
    void (*run_tasks)(int threads, io_task task, void *context, size_t count);
    int threads;
    int64_t memory; /* About how many bytes tasks may decode ahead. */
} executor_hooks;

static inline rowmill_status fail_as_cancelled(rowmill_error *error)
{
    return rowmill_error_set(error, ROWMILL_CANCELLED, "the read was cancelled");
}

static inline rowmill_status host_check_cancelled(const executor_hooks *host, rowmill_error *error)
{
    if (host->is_cancelled == NULL || !host->is_cancelled(host->context))
        return ROWMILL_OK;
    return fail_as_cancelled(error);
}

#endif
