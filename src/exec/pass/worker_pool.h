/* The crew: threads that parse tasks ahead of the one that stitches. Their work is speculation, so
 * whatever goes wrong in it is simply left undone. */
#ifndef EXEC_PASS_WORKER_POOL_H
#define EXEC_PASS_WORKER_POOL_H

#include "exec/pass/segment_parser.h"

/* The records that start from `start` and before `end`. */
typedef struct {
    position start;
    position end;
    int64_t size;     /* About how many bytes that is. */
    input_file *file; /* NULL if the task is whole files, which its reader opens. */
    cursor assumed;   /* Some record of the file, whose state guesses assume; or not at a record. */
    parsed_segment *segments;
    bool is_done;
} task;

typedef struct {
    segment_parser_settings settings;
    int size; /* With 0, a task is done at once, and empty. */

    /* A ring of tasks in file order. The counts only rise: popped <= started <= pushed. */
    task *tasks;
    size_t capacity;
    size_t popped;
    size_t started;
    size_t pushed;

    pthread_mutex_t lock;
    pthread_cond_t has_task;
    pthread_cond_t has_result;
    ARRAY_OF(pthread_t) threads;
    cursor latest; /* The last verified start of a record. */
    atomic_bool is_stopping;
} worker_pool;

/* False if memory runs out; stop the crew either way. */
ROWMILL_MUST_CHECK bool worker_pool_init(worker_pool *workers,
                                         const segment_parser_settings *settings, int size,
                                         size_t capacity);

/* Joins the threads and frees all. Does nothing to a zeroed or stopped crew. */
void worker_pool_stop(worker_pool *workers);

static inline bool worker_pool_has_room(const worker_pool *workers)
{
    return workers->pushed - workers->popped < workers->capacity;
}

/* Takes what the task owns. */
void worker_pool_push(worker_pool *workers, const task *next);

/* The oldest task, or NULL. */
task *worker_pool_front(worker_pool *workers);

/* Waits about a tenth of a second at most for the oldest task; true if it is done. */
bool worker_pool_await_front(worker_pool *workers);
void worker_pool_pop(worker_pool *workers);

/* Gives later guesses a state to assume. */
void worker_pool_publish(worker_pool *workers, const cursor *verified);

/* Parses a task's segments on this thread. */
void task_run(task *assigned, segment_parser *self);
void task_free(task *done);

#endif
