#include "exec/crew.h"

#include <stdlib.h>
#include <time.h>

#include "exec/feed_threads.h"

/* How far a task may outgrow its size, as small compressed files can, before it is left to the
 * stitcher, which can wait for the consumer. */
enum { MAX_GROWTH = 4, MAX_SEGMENTS = 8 };

/* Guesses where the task starts, and where the next will, so that the two meet. */
static bool guess_bounds(task *assigned, segment_reader *self, cursor *from, position *until)
{
    rowmill_text state = buffer_text(&assigned->assumed.state);
    bool can_guess = assigned->file != NULL && assigned->assumed.is_at_record;
    if (can_guess && until->file == assigned->start.file) {
        int64_t next = reader_split(self, assigned->file, until->offset, until->offset + 1, state);
        until->offset = MAX(until->offset, next);
    }
    from->at = assigned->start;
    if (assigned->start.offset == 0 || !can_guess || !cursor_copy(from, &assigned->assumed))
        return assigned->start.offset == 0;
    int64_t end = until->file == assigned->start.file ? assigned->end.offset : INT64_MAX;
    from->at = (position){assigned->start.file,
                          reader_split(self, assigned->file, assigned->start.offset, end, state)};
    return from->at.offset >= 0 && position_is_before(from->at, *until) &&
           reader_warm_up(self, assigned->file, from);
}

void task_run(task *assigned, segment_reader *self)
{
    cursor start = {0};
    stretch wanted = {.from = &start,
                      .until = assigned->end,
                      .file = assigned->file,
                      .max_rows = INT64_MAX,
                      .max_errors = INT64_MAX,
                      .is_guess = true,
                      .max_bytes = MAX(MAX_GROWTH * assigned->size, 64 * KIB)};
    self->guessed_levels = 0;
    bool goes_on = guess_bounds(assigned, self, &start, &wanted.until);
    segment **last = &assigned->segments;
    for (int count = 0;
         goes_on && count < MAX_SEGMENTS && position_is_before(wanted.from->at, wanted.until);
         count++) {
        segment *piece = reader_parse(self, &wanted);
        if (piece == NULL || piece->error != NULL ||
            !position_is_before(piece->start.at, piece->end.at)) {
            segment_free(piece);
            break;
        }
        *last = piece;
        last = &piece->next;
        wanted.from = &piece->end;
        wanted.max_bytes -= piece->figures[ROWMILL_BYTES_READ];
        goes_on = piece->end.is_at_record && wanted.max_bytes > 0 &&
                  (!piece->was_full || (count < MAX_GROWTH && piece->lesson == NULL));
    }
    buffer_free(&start.state);
}

static bool is_stopping(void *context)
{
    return ((crew *)context)->is_stopping;
}

static void *work(void *context)
{
    crew *team = context;
    segment_reader self = {.settings = team->settings};
    self.settings.waits = (interrupter){is_stopping, team};
    pthread_mutex_lock(&team->lock);
    while (!team->is_stopping) {
        if (team->started == team->pushed) {
            pthread_cond_wait(&team->has_task, &team->lock);
            continue;
        }
        task *assigned = &team->tasks[team->started++ % team->capacity];
        if (team->latest.is_at_record && team->latest.at.file == assigned->start.file &&
            !cursor_copy(&assigned->assumed, &team->latest))
            assigned->assumed.is_at_record = false;
        pthread_mutex_unlock(&team->lock);
        task_run(assigned, &self);
        pthread_mutex_lock(&team->lock);
        assigned->is_done = true;
        if (assigned == &team->tasks[team->popped % team->capacity])
            pthread_cond_signal(&team->has_result);
    }
    pthread_mutex_unlock(&team->lock);
    reader_free(&self);
    return NULL;
}

bool crew_init(crew *team, const reader_settings *settings, int size, size_t capacity)
{
    *team = (crew){.settings = *settings,
                   .size = size,
                   .tasks = calloc(capacity, sizeof(task)),
                   .capacity = capacity,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .has_task = PTHREAD_COND_INITIALIZER,
                   .has_result = PTHREAD_COND_INITIALIZER};
    return team->tasks != NULL;
}

/* A thread that cannot be had only costs time. */
static void hire(crew *team)
{
    if (team->threads.count == (size_t)team->size || !ARRAY_RESERVE(&team->threads, 1))
        return;
    team->threads.count += start_thread(&team->threads.items[team->threads.count], work, team);
}

void crew_push(crew *team, const task *next)
{
    hire(team);
    pthread_mutex_lock(&team->lock);
    task *pushed = &team->tasks[team->pushed++ % team->capacity];
    *pushed = *next;
    pushed->is_done = team->threads.count == 0;
    team->started += pushed->is_done;
    pthread_cond_signal(&team->has_task);
    pthread_mutex_unlock(&team->lock);
}

task *crew_front(crew *team)
{
    return team->popped == team->pushed ? NULL : &team->tasks[team->popped % team->capacity];
}

bool crew_await_front(crew *team)
{
    const task *front = crew_front(team);
    pthread_mutex_lock(&team->lock);
    if (!front->is_done) {
        struct timespec deadline;
        clock_gettime(CLOCK_MONOTONIC, &deadline);
        deadline.tv_nsec += 100000000;
        deadline.tv_sec += deadline.tv_nsec / 1000000000;
        deadline.tv_nsec %= 1000000000;
        pthread_cond_clockwait(&team->has_result, &team->lock, CLOCK_MONOTONIC, &deadline);
    }
    bool is_done = front->is_done;
    pthread_mutex_unlock(&team->lock);
    return is_done;
}

void task_free(task *done)
{
    segment_free(done->segments);
    buffer_free(&done->assumed.state);
    input_leave(done->file);
}

void crew_pop(crew *team)
{
    task_free(crew_front(team));
    pthread_mutex_lock(&team->lock);
    team->popped++;
    pthread_mutex_unlock(&team->lock);
}

void crew_publish(crew *team, const cursor *verified)
{
    if (!verified->is_at_record || team->size == 0)
        return;
    pthread_mutex_lock(&team->lock);
    if (!cursor_copy(&team->latest, verified))
        team->latest.is_at_record = false;
    pthread_mutex_unlock(&team->lock);
}

void crew_stop(crew *team)
{
    if (team->tasks == NULL)
        return;
    pthread_mutex_lock(&team->lock);
    team->is_stopping = true;
    pthread_cond_broadcast(&team->has_task);
    pthread_mutex_unlock(&team->lock);
    for (size_t i = 0; i < team->threads.count; i++)
        pthread_join(team->threads.items[i], NULL);
    while (crew_front(team) != NULL)
        crew_pop(team);
    free(team->threads.items);
    free(team->tasks);
    team->tasks = NULL;
    buffer_free(&team->latest.state);
}
