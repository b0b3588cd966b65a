/* A task is a range of the input that a worker parses on speculation. The worker guesses where the
 * first record starts and in which state. Whatever goes wrong is left undone, since the ordering
 * thread parses all that it cannot verify. */
#ifndef EXEC_PASS_TASK_H
#define EXEC_PASS_TASK_H

#include "exec/pass/segment_parser.h"

/* It covers the records that start at or after `start`, and before `end`. */
typedef struct {
    position start;
    position end;
    int64_t size;     /* About how many bytes that is. */
    input_file *file; /* NULL if the task is several whole files, which its parser opens. */

    /* Some record of the same file, whose state the guess assumes. Without `is_at_record`, nothing
     * is guessed. */
    cursor assumed;
    parsed_segment *segments; /* The result, in file order. */
} parse_task;

/* Fills task->segments, on the calling thread. */
void task_run(parse_task *task, segment_parser *parser);

/* Whether a finished task would do better if it ran now. It would if it has assumed the same state
 * as `failed`, and `verified` has another, or if it has lost values for want of the current schema.
 */
bool task_is_outdated(const parse_task *task, const parse_task *failed, const cursor *verified,
                      unsigned schema_version);

/* Frees what the task owns. */
void task_free(parse_task *task);

#endif
