/* The crew: threads that parse tasks ahead of the one that stitches. Their work is speculation, so
 * whatever goes wrong in it is simply left undone. */
#ifndef EXEC_CREW_H
#define EXEC_CREW_H

#include "exec/reader.h"

/* The records that start from `start` and before `end`. */
typedef struct {
    position start;
    position end;
    int64_t size;     /* About how many bytes that is. */
    input_file *file; /* NULL if the task is whole files, which its reader opens. */
    cursor assumed;   /* Some record of the file, whose state guesses assume; or not at a record. */
    segment *segments;
    bool is_done;
} task;

typedef struct {
    reader_settings settings;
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
} crew;

/* False if memory runs out; stop the crew either way. */
ROWMILL_MUST_CHECK bool crew_init(crew *team, const reader_settings *settings, int size,
                                  size_t capacity);

/* Joins the threads and frees all. Does nothing to a zeroed or stopped crew. */
void crew_stop(crew *team);

static inline bool crew_has_room(const crew *team)
{
    return team->pushed - team->popped < team->capacity;
}

/* Takes what the task owns. */
void crew_push(crew *team, const task *next);

/* The oldest task, or NULL. */
task *crew_front(crew *team);

/* Waits about a tenth of a second at most for the oldest task; true if it is done. */
bool crew_await_front(crew *team);
void crew_pop(crew *team);

/* Gives later guesses a state to assume. */
void crew_publish(crew *team, const cursor *verified);

/* Parses a task's segments on this thread. */
void task_run(task *assigned, segment_reader *self);
void task_free(task *done);

#endif
