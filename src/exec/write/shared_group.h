/* The Parquet row group that is full and not yet written, if there is one. Any thread may help to
 * encode it, a column at a time. Only the ordering thread offers it and takes it back. */
#ifndef EXEC_WRITE_SHARED_GROUP_H
#define EXEC_WRITE_SHARED_GROUP_H

#include <pthread.h>

#include "write/table/encoded_batch.h"

/* All members change under `lock`. The ordering thread alone changes `group`, so it reads that
 * without the lock. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t has_helper_left;
    parquet_group *group;
    int helper_count;      /* The threads that are encoding it. */
    bool has_columns_left; /* If not set, every column has been started. */
    bool has_failed;       /* Memory ran out. */
} shared_group;

void shared_group_init(shared_group *shared);

/* There must be no group yet. */
void shared_group_offer(shared_group *shared, parquet_group *group);

/* Encodes columns until none is left to start. Any thread may call it at any time. */
void shared_group_help(shared_group *shared, batch_encoder *encoder);

/* Whether nothing is left to do for the group. */
bool shared_group_is_encoded(shared_group *shared);

/* Helps, waits for the other helpers, and returns the group, or NULL if memory has run out. */
parquet_group *shared_group_take_back(shared_group *shared, batch_encoder *encoder);

#endif
