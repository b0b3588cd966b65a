/* The Parquet row groups that are full and not yet written. Any thread may help to encode them, a
 * column at a time. Only the ordering thread adds and removes them. */
#ifndef EXEC_WRITE_GROUP_QUEUE_H
#define EXEC_WRITE_GROUP_QUEUE_H

#include <pthread.h>

#include "write/table/encoded_batch.h"

enum { GROUP_QUEUE_CAPACITY = 2 };

typedef struct {
    parquet_group *group;
    int helper_count;      /* The threads that are encoding it. */
    bool has_columns_left; /* If not set, every column has been started. */
    bool has_failed;       /* Memory ran out. */
} queued_group;

/* All members change under `lock`. The ordering thread alone changes the counters, so it reads them
 * without the lock. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t has_helper_left;
    queued_group ring[GROUP_QUEUE_CAPACITY];
    size_t pushed;
    size_t popped;
} group_queue;

void group_queue_init(group_queue *queue);

/* Frees the groups. No thread may be helping any more. */
void group_queue_free(group_queue *queue);

static inline size_t group_queue_count(const group_queue *queue)
{
    return queue->pushed - queue->popped;
}

/* The queue must have room. */
void group_queue_push(group_queue *queue, parquet_group *group);

/* Encodes columns until none is left to start. Any thread may call it. */
void group_queue_help(group_queue *queue, batch_encoder *encoder);

/* Whether there is an oldest group, and nothing more to do for it. */
bool group_queue_is_front_encoded(group_queue *queue);

/* Helps with the oldest group, waits for the other helpers, and removes it. Returns NULL if memory
 * has run out. */
parquet_group *group_queue_pop(group_queue *queue, batch_encoder *encoder);

#endif
