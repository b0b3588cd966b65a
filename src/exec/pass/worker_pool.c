#include "exec/pass/worker_pool.h"

#include <stdlib.h>
#include <time.h>

#include "base/lock.h"
#include "exec/input/thread.h"

/* Where guesses never hold, retrying them would only make the ordering thread wait. */
enum { MAX_RETRIES = 3 };

static queued_task *queue_at(const worker_pool *workers, size_t counter)
{
    return &workers->queue[counter % workers->capacity];
}

static bool is_stopping(void *context)
{
    return ((worker_pool *)context)->is_stopping;
}

static queued_task *take_retry(worker_pool *workers)
{
    size_t counter = workers->popped;
    while (!queue_at(workers, counter)->awaits_retry)
        counter++;
    queue_at(workers, counter)->awaits_retry = false;
    workers->retries_waiting--;
    return queue_at(workers, counter);
}

/* Takes the oldest waiting task, and gives it the most recent state that it can assume. */
static queued_task *start_task(worker_pool *workers)
{
    ASSERT_LOCKED(&workers->lock);
    queued_task *next =
        workers->retries_waiting > 0 ? take_retry(workers) : queue_at(workers, workers->started++);
    assert(workers->popped < workers->started && workers->started <= workers->pushed);
    const cursor *latest = &workers->latest_verified;
    if (latest->is_at_record && latest->at.file == next->task.start.file &&
        !cursor_copy(&next->task.assumed, latest))
        next->task.assumed.is_at_record = false;
    return next;
}

static bool can_start_task(const worker_pool *workers)
{
    bool counts_ordering_thread = workers->after_task.run != NULL && !workers->is_awaited;
    return (workers->started < workers->pushed || workers->retries_waiting > 0) &&
           workers->busy_count + counts_ordering_thread < workers->size;
}

static void *run_worker(void *context)
{
    worker_pool *workers = context;
    segment_parser parser = {.settings = workers->settings};
    parser.settings.cancel = (cancel_check){is_stopping, workers};
    pthread_mutex_lock(&workers->lock);
    int number = ++workers->numbered_count;
    while (!workers->is_stopping) {
        if (!can_start_task(workers)) {
            pthread_cond_wait(&workers->has_task, &workers->lock);
            continue;
        }
        queued_task *running = start_task(workers);
        workers->busy_count++;
        pthread_mutex_unlock(&workers->lock);
        task_run(&running->task, &parser);
        if (workers->after_task.run != NULL)
            workers->after_task.run(workers->after_task.context, number, running->task.segments);
        pthread_mutex_lock(&workers->lock);
        workers->busy_count--;
        running->is_done = true;
        if (running == queue_at(workers, workers->popped)) {
            workers->is_awaited = false;
            pthread_cond_signal(&workers->has_result);
        }
    }
    pthread_mutex_unlock(&workers->lock);
    segment_parser_free(&parser);
    return NULL;
}

bool worker_pool_init(worker_pool *workers, const segment_parser_settings *settings,
                      task_hook after_task, int size, size_t capacity)
{
    assert(capacity > (size_t)size);
    *workers = (worker_pool){.settings = *settings,
                             .after_task = after_task,
                             .size = size,
                             .queue = calloc(capacity, sizeof(queued_task)),
                             .capacity = capacity,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .has_task = PTHREAD_COND_INITIALIZER,
                             .has_result = PTHREAD_COND_INITIALIZER};
    return workers->queue != NULL;
}

/* Each task starts one more worker, so a short input needs few. If a thread cannot be started, the
 * read is only slower. */
static void start_worker(worker_pool *workers)
{
    if (workers->threads.count == (size_t)workers->size || !ARRAY_RESERVE(&workers->threads, 1))
        return;
    workers->threads.count +=
        start_thread(&workers->threads.items[workers->threads.count], run_worker, workers);
}

void worker_pool_push(worker_pool *workers, const parse_task *task)
{
    assert(worker_pool_has_room(workers));
    start_worker(workers);
    bool has_no_worker = workers->threads.count == 0;
    pthread_mutex_lock(&workers->lock);
    *queue_at(workers, workers->pushed++) = (queued_task){*task, .is_done = has_no_worker};
    workers->started += has_no_worker;
    if (can_start_task(workers))
        pthread_cond_signal(&workers->has_task);
    pthread_mutex_unlock(&workers->lock);
}

parse_task *worker_pool_front(worker_pool *workers)
{
    return workers->popped == workers->pushed ? NULL : &queue_at(workers, workers->popped)->task;
}

bool worker_pool_await_front(worker_pool *workers)
{
    enum { NS_PER_MS = 1000000, NS_PER_S = 1000 * NS_PER_MS };
    assert(workers->popped < workers->pushed);
    const queued_task *front = queue_at(workers, workers->popped);
    pthread_mutex_lock(&workers->lock);
    if (!front->is_done) {
        struct timespec deadline;
        clock_gettime(CLOCK_MONOTONIC, &deadline);
        deadline.tv_nsec += CANCEL_INTERVAL_MS * NS_PER_MS;
        deadline.tv_sec += deadline.tv_nsec / NS_PER_S;
        deadline.tv_nsec %= NS_PER_S;
        workers->is_awaited = true;
        if (can_start_task(workers))
            pthread_cond_signal(&workers->has_task);
        pthread_cond_clockwait(&workers->has_result, &workers->lock, CLOCK_MONOTONIC, &deadline);
        workers->is_awaited = false;
    }
    bool is_done = front->is_done;
    pthread_mutex_unlock(&workers->lock);
    return is_done;
}

void worker_pool_pop(worker_pool *workers)
{
    queued_task *front = queue_at(workers, workers->popped);
    assert(workers->popped < workers->pushed && (front->is_done || workers->is_stopping));
    task_free(&front->task);
    pthread_mutex_lock(&workers->lock);
    workers->popped++;
    pthread_mutex_unlock(&workers->lock);
}

void worker_pool_publish(worker_pool *workers, const cursor *verified)
{
    if (!verified->is_at_record || workers->size == 0)
        return;
    pthread_mutex_lock(&workers->lock);
    if (!cursor_copy(&workers->latest_verified, verified))
        workers->latest_verified.is_at_record = false;
    pthread_mutex_unlock(&workers->lock);
}

void worker_pool_retry(worker_pool *workers, unsigned schema_version)
{
    if (workers->threads.count == 0)
        return;
    const parse_task *failed = worker_pool_front(workers);
    pthread_mutex_lock(&workers->lock);
    for (size_t counter = workers->popped + 1; counter < workers->started; counter++) {
        queued_task *later = queue_at(workers, counter);
        if (!later->is_done || later->retry_count == MAX_RETRIES ||
            !task_is_outdated(&later->task, failed, &workers->latest_verified, schema_version))
            continue;
        segment_free(later->task.segments);
        later->task.segments = NULL;
        later->is_done = false;
        later->awaits_retry = true;
        later->retry_count++;
        workers->retries_waiting++;
    }
    if (workers->retries_waiting > 0)
        pthread_cond_broadcast(&workers->has_task);
    pthread_mutex_unlock(&workers->lock);
}

void worker_pool_stop(worker_pool *workers)
{
    if (workers->queue == NULL)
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
    free(workers->queue);
    workers->queue = NULL;
    buffer_free(&workers->latest_verified.state);
}
