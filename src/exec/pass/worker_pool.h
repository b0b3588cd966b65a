/* The threads that run tasks ahead of the ordering thread, and the queue between them.
 *
 * The queue is a ring in file order, with three counters that only rise:
 *
 *       popped            started           pushed
 *         | running or done  |    waiting     |    free
 *
 * A task belongs to the ordering thread until it is pushed, then to the worker that starts it until
 * it is done, and then to the ordering thread again. That may send it back to be run once more.
 * Only the ordering thread calls the functions here.
 *
 * In a pool with a hook, the ordering thread has real work of its own. It then counts as one of the
 * pool's size, and a worker rests whenever it is not waiting. */
#ifndef EXEC_PASS_WORKER_POOL_H
#define EXEC_PASS_WORKER_POOL_H

#include "exec/pass/task.h"

/* More work that a worker does for each task, on the segments that it has just parsed, if any.
 * Workers are numbered from 1. */
typedef struct {
    void (*run)(void *context, int worker, parsed_segment *segments); /* May be NULL. */
    void *context;
    int max_workers; /* How many the hook has memory for. */
} task_hook;

typedef struct {
    parse_task task;
    bool is_done; /* Set by the worker, under the pool's lock. */
    bool awaits_retry;
    int retry_count;
} queued_task;

typedef struct {
    /* These do not change after worker_pool_init. */
    segment_parser_settings settings;
    task_hook after_task;
    int size; /* With 0 workers, a task is done as soon as it is pushed, and has no segments. */
    queued_task *queue;
    size_t capacity;

    /* These change under `lock`. The ordering thread alone changes `pushed` and `popped`, so it
     * reads them without the lock. */
    pthread_mutex_t lock;
    pthread_cond_t has_task;
    pthread_cond_t has_result;
    size_t popped;
    size_t started;
    size_t pushed;
    size_t retries_waiting;  /* How many of the started tasks have `awaits_retry`. */
    int numbered_count;      /* The workers that have taken their number. */
    int busy_count;          /* The workers that are running a task. */
    bool is_awaited;         /* The ordering thread is waiting for the oldest task. */
    cursor latest_verified;  /* Later guesses assume its state. */
    atomic_bool is_stopping; /* Busy workers poll it without the lock. */

    ARRAY_OF(pthread_t) threads; /* Belongs to the ordering thread. */
} worker_pool;

/* Returns false if memory runs out. Stop the pool in either case. */
ROWMILL_MUST_CHECK bool worker_pool_init(worker_pool *workers,
                                         const segment_parser_settings *settings,
                                         task_hook after_task, int size, size_t capacity);

/* Joins the threads and frees everything. It does nothing to a zeroed or stopped pool. */
void worker_pool_stop(worker_pool *workers);

static inline bool worker_pool_has_room(const worker_pool *workers)
{
    return workers->pushed - workers->popped < workers->capacity;
}

/* Takes what the task owns. The queue must have room. */
void worker_pool_push(worker_pool *workers, const parse_task *task);

/* Returns the oldest task, or NULL. Its segments may be touched only once it is done. */
parse_task *worker_pool_front(worker_pool *workers);

/* Waits for the oldest task, for CANCEL_INTERVAL_MS at most. Returns whether it is done. */
bool worker_pool_await_front(worker_pool *workers);

/* Frees the oldest task, which must be done. */
void worker_pool_pop(worker_pool *workers);

/* Gives the tasks that start from now on a verified state to assume. */
void worker_pool_publish(worker_pool *workers, const cursor *verified);

/* Call this when the oldest task has failed, and its range has been parsed and published. The later
 * tasks that have failed for the same reason are run again. */
void worker_pool_retry(worker_pool *workers, unsigned schema_version);

#endif
