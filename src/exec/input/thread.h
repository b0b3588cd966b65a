/* Starting threads, for the workers and for decoders. */
#ifndef EXEC_INPUT_THREAD_H
#define EXEC_INPUT_THREAD_H

#include <pthread.h>

#include "rowmill/common.h"

typedef void (*thread_task)(void *context, size_t index);

/* Starts a thread with all signals blocked, so that signals go to the application's own threads. */
ROWMILL_MUST_CHECK bool start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

/* Calls `task` once for each index below `count`, on up to `threads` threads, of which the calling
 * thread is one. Returns when all the calls have finished. */
void run_tasks_on_threads(int threads, thread_task task, void *context, size_t count);

#endif
