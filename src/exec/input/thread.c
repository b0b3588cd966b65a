#include "exec/input/thread.h"

#include <signal.h>
#include <stdatomic.h>

#include "base/compiler.h"

enum { MAX_HELPERS = 255 };

/* This holds the largest `max_depth`. The default can be far smaller, as under `ulimit -s`. */
#define STACK_BYTES ((size_t)(8 * MIB))

/* The threads share this. Only `next` changes while they run. */
typedef struct {
    thread_task task;
    void *context;
    size_t count;
    atomic_size_t next; /* The index of the next task that no thread has claimed. */
} task_list;

bool start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    bool has_started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return has_started;
}

static void *run_unclaimed_tasks(void *argument)
{
    task_list *tasks = argument;
    for (size_t index = tasks->next++; index < tasks->count; index = tasks->next++)
        tasks->task(tasks->context, index);
    return NULL;
}

void run_tasks_on_threads(int threads, thread_task task, void *context, size_t count)
{
    task_list tasks = {.task = task, .context = context, .count = count};
    pthread_t helpers[MAX_HELPERS];
    size_t wanted = MIN(MIN((size_t)threads, count), MAX_HELPERS + 1);
    size_t started = 0;
    while (started + 1 < wanted && start_thread(&helpers[started], run_unclaimed_tasks, &tasks))
        started++;
    run_unclaimed_tasks(&tasks);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}
