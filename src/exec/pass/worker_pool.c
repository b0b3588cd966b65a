#include "exec/pass/worker_pool.h"

#include <stdlib.h>
#include <time.h>

#include "exec/input/thread.h"

/* How far a task may outgrow its size, as small compressed files can, before it is left to the
 * stitcher, which can wait for the consumer. */
enum { MAX_GROWTH = 4, MAX_SEGMENTS = 8 };

/* Guesses where the task starts, and where the next will, so that the two meet. */
static bool guess_bounds(task *assigned, segment_parser *self, cursor *from, position *until)
{
    rowmill_text state = buffer_text(&assigned->assumed.state);
    bool can_guess = assigned->file != NULL && assigned->assumed.is_at_record;
    if (can_guess && until->file == assigned->start.file) {
        int64_t next =
            segment_parser_split(self, assigned->file, until->offset, until->offset + 1, state);
        until->offset = MAX(until->offset, next);
    }
    from->at = assigned->start;
    if (assigned->start.offset == 0 || !can_guess || !cursor_copy(from, &assigned->assumed))
        return assigned->start.offset == 0;
    int64_t end = until->file == assigned->start.file ? assigned->end.offset : INT64_MAX;
    from->at =
        (position){assigned->start.file,
                   segment_parser_split(self, assigned->file, assigned->start.offset, end, state)};
    return from->at.offset >= 0 && position_is_before(from->at, *until) &&
           segment_parser_warm_up(self, assigned->file, from);
}

void task_run(task *assigned, segment_parser *self)
{
    cursor start = {0};
    parse_range wanted = {.from = &start,
                          .until = assigned->end,
                          .file = assigned->file,
                          .max_rows = INT64_MAX,
                          .max_errors = INT64_MAX,
                          .is_guess = true,
                          .max_bytes = MAX(MAX_GROWTH * assigned->size, 64 * KIB)};
    self->guessed_levels = 0;
    bool goes_on = guess_bounds(assigned, self, &start, &wanted.until);
    parsed_segment **last = &assigned->segments;
    for (int count = 0;
         goes_on && count < MAX_SEGMENTS && position_is_before(wanted.from->at, wanted.until);
         count++) {
        parsed_segment *segment = segment_parser_parse(self, &wanted);
        if (segment == NULL || segment->error != NULL ||
            !position_is_before(segment->start.at, segment->end.at)) {
            segment_free(segment);
            break;
        }
        *last = segment;
        last = &segment->next;
        wanted.from = &segment->end;
        wanted.max_bytes -= segment->figures[ROWMILL_BYTES_READ];
        goes_on = segment->end.is_at_record && wanted.max_bytes > 0 &&
                  (!segment->was_full || (count < MAX_GROWTH && segment->lesson == NULL));
    }
    buffer_free(&start.state);
}

static bool is_stopping(void *context)
{
    return ((worker_pool *)context)->is_stopping;
}

static void *run_worker(void *context)
{
    worker_pool *workers = context;
    segment_parser self = {.settings = workers->settings};
    self.settings.cancel = (cancel_check){is_stopping, workers};
    pthread_mutex_lock(&workers->lock);
    while (!workers->is_stopping) {
        if (workers->started == workers->pushed) {
            pthread_cond_wait(&workers->has_task, &workers->lock);
            continue;
        }
        task *assigned = &workers->tasks[workers->started++ % workers->capacity];
        if (workers->latest.is_at_record && workers->latest.at.file == assigned->start.file &&
            !cursor_copy(&assigned->assumed, &workers->latest))
            assigned->assumed.is_at_record = false;
        pthread_mutex_unlock(&workers->lock);
        task_run(assigned, &self);
        pthread_mutex_lock(&workers->lock);
        assigned->is_done = true;
        if (assigned == &workers->tasks[workers->popped % workers->capacity])
            pthread_cond_signal(&workers->has_result);
    }
    pthread_mutex_unlock(&workers->lock);
    segment_parser_free(&self);
    return NULL;
}

bool worker_pool_init(worker_pool *workers, const segment_parser_settings *settings, int size,
                      size_t capacity)
{
    *workers = (worker_pool){.settings = *settings,
                             .size = size,
                             .tasks = calloc(capacity, sizeof(task)),
                             .capacity = capacity,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .has_task = PTHREAD_COND_INITIALIZER,
                             .has_result = PTHREAD_COND_INITIALIZER};
    return workers->tasks != NULL;
}

/* A thread that cannot be had only costs time. */
static void start_worker(worker_pool *workers)
{
    if (workers->threads.count == (size_t)workers->size || !ARRAY_RESERVE(&workers->threads, 1))
        return;
    workers->threads.count +=
        start_thread(&workers->threads.items[workers->threads.count], run_worker, workers);
}

void worker_pool_push(worker_pool *workers, const task *next)
{
    start_worker(workers);
    pthread_mutex_lock(&workers->lock);
    task *pushed = &workers->tasks[workers->pushed++ % workers->capacity];
    *pushed = *next;
    pushed->is_done = workers->threads.count == 0;
    workers->started += pushed->is_done;
    pthread_cond_signal(&workers->has_task);
    pthread_mutex_unlock(&workers->lock);
}

task *worker_pool_front(worker_pool *workers)
{
    return workers->popped == workers->pushed
               ? NULL
               : &workers->tasks[workers->popped % workers->capacity];
}

bool worker_pool_await_front(worker_pool *workers)
{
    const task *front = worker_pool_front(workers);
    pthread_mutex_lock(&workers->lock);
    if (!front->is_done) {
        struct timespec deadline;
        clock_gettime(CLOCK_MONOTONIC, &deadline);
        deadline.tv_nsec += 100000000;
        deadline.tv_sec += deadline.tv_nsec / 1000000000;
        deadline.tv_nsec %= 1000000000;
        pthread_cond_clockwait(&workers->has_result, &workers->lock, CLOCK_MONOTONIC, &deadline);
    }
    bool is_done = front->is_done;
    pthread_mutex_unlock(&workers->lock);
    return is_done;
}

void task_free(task *done)
{
    segment_free(done->segments);
    buffer_free(&done->assumed.state);
    input_release(done->file);
}

void worker_pool_pop(worker_pool *workers)
{
    task_free(worker_pool_front(workers));
    pthread_mutex_lock(&workers->lock);
    workers->popped++;
    pthread_mutex_unlock(&workers->lock);
}

void worker_pool_publish(worker_pool *workers, const cursor *verified)
{
    if (!verified->is_at_record || workers->size == 0)
        return;
    pthread_mutex_lock(&workers->lock);
    if (!cursor_copy(&workers->latest, verified))
        workers->latest.is_at_record = false;
    pthread_mutex_unlock(&workers->lock);
}

void worker_pool_stop(worker_pool *workers)
{
    if (workers->tasks == NULL)
        return;
    pthread_mutex_lock(&workers->lock);
    workers->is_stopping = true;
    pthread_cond_broadcast(&workers->has_task);
    pthread_mutex_unlock(&workers->lock);
    for (size_t i = 0; i < workers->threads.count; i++)
        pthread_join(workers->threads.items[i], NULL);
    while (worker_pool_front(workers) != NULL)
        worker_pool_pop(workers);
    free(workers->threads.items);
    free(workers->tasks);
    workers->tasks = NULL;
    buffer_free(&workers->latest.state);
}
