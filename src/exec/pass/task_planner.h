/* The task planner cuts the input into tasks, and keeps the workers' queue full. It belongs to the
 * ordering thread. */
#ifndef EXEC_PASS_TASK_PLANNER_H
#define EXEC_PASS_TASK_PLANNER_H

#include "exec/pass/worker_pool.h"

/* Set the first seven members, and zero the rest. */
typedef struct {
    worker_pool *workers;
    segment_parser
        *parser;          /* The ordering thread's. Its settings give the config and chunk size. */
    int64_t longest_task; /* Tasks of an uncompressed file may grow to this many bytes. */
    int64_t affordable_input; /* That of the latest segment. A task is no longer than this. */
    position next;            /* Where the next task starts. */
    position until;
    /* A pass with a limit may need only its first task, so it queues more only as it gets on. */
    bool starts_slowly;

    input_file *file;    /* The file that is being cut, or NULL. */
    cursor first_record; /* Of that file. Guesses assume its state until a later one is verified. */
    int64_t tasks_queued; /* In all, so far. */
    int64_t segments_accepted;
} task_planner;

/* Returns the usual size of a task. `schema` tells how large rows are, and may be NULL. */
int64_t choose_chunk_size(const scan_config *config, const table_schema *schema);

/* Pushes tasks until the queue is full or the input ends. `verified` is how far the pass has got. A
 * file that cannot be opened is an error only once all the tasks before it are finished. */
ROWMILL_MUST_CHECK rowmill_status task_planner_fill(task_planner *planner, const cursor *verified,
                                                    rowmill_error *error);

/* Closes the file and frees the rest. It may be called again. */
void task_planner_free(task_planner *planner);

#endif
