/* The threads that decode an input. */
#ifndef EXEC_INPUT_THREAD_H
#define EXEC_INPUT_THREAD_H

#include <pthread.h>

#include "io/executor_hooks.h"

/* Starts a thread with all signals blocked, so that they reach the program's own threads. */
ROWMILL_MUST_CHECK bool start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

/* The `run_tasks` of an executor_hooks. The calling thread counts as one of `threads`. */
void run_tasks_on_threads(int threads, io_task task, void *context, size_t count);

#endif
