/* Starting threads, for the workers and for decoders. */
#ifndef EXEC_INPUT_THREAD_H
#define EXEC_INPUT_THREAD_H

#include <pthread.h>

#include "io/executor_hooks.h"

/* Starts a thread with all signals blocked, so that signals go to the application's own threads. */
ROWMILL_MUST_CHECK bool start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

/* Implements executor_hooks.run_tasks. The calling thread works too, and counts as one of
 * `threads`. */
void run_tasks_on_threads(int threads, io_task task, void *context, size_t count);

#endif
