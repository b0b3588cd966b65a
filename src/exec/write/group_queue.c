#include "exec/write/group_queue.h"

#include "base/lock.h"

static queued_group *queue_at(group_queue *queue, size_t counter)
{
    return &queue->ring[counter % GROUP_QUEUE_CAPACITY];
}

void group_queue_init(group_queue *queue)
{
    *queue = (group_queue){.lock = PTHREAD_MUTEX_INITIALIZER,
                           .has_helper_left = PTHREAD_COND_INITIALIZER};
}

void group_queue_free(group_queue *queue)
{
    while (group_queue_count(queue) > 0)
        parquet_group_free(queue_at(queue, queue->popped++)->group);
}

void group_queue_push(group_queue *queue, parquet_group *group)
{
    assert(group_queue_count(queue) < GROUP_QUEUE_CAPACITY);
    pthread_mutex_lock(&queue->lock);
    *queue_at(queue, queue->pushed++) = (queued_group){.group = group, .has_columns_left = true};
    pthread_mutex_unlock(&queue->lock);
}

/* It gives up the lock while it works. The group stays in the queue as long as it has a helper. */
static void help_with(group_queue *queue, queued_group *queued, batch_encoder *encoder)
{
    ASSERT_LOCKED(&queue->lock);
    if (!queued->has_columns_left)
        return;
    queued->helper_count++;
    pthread_mutex_unlock(&queue->lock);
    parquet_encoder *parquet = batch_encoder_for_parquet(encoder);
    bool ok = parquet != NULL && parquet_encode_group(parquet, queued->group, NULL) == ROWMILL_OK;
    pthread_mutex_lock(&queue->lock);
    queued->has_columns_left = false;
    queued->has_failed |= !ok;
    queued->helper_count--;
    pthread_cond_signal(&queue->has_helper_left);
}

void group_queue_help(group_queue *queue, batch_encoder *encoder)
{
    pthread_mutex_lock(&queue->lock);
    for (size_t at = queue->popped; at < queue->pushed; at = MAX(at + 1, queue->popped))
        help_with(queue, queue_at(queue, at), encoder);
    pthread_mutex_unlock(&queue->lock);
}

bool group_queue_is_front_encoded(group_queue *queue)
{
    if (group_queue_count(queue) == 0)
        return false;
    const queued_group *front = queue_at(queue, queue->popped);
    pthread_mutex_lock(&queue->lock);
    bool is_encoded = !front->has_columns_left && front->helper_count == 0;
    pthread_mutex_unlock(&queue->lock);
    return is_encoded;
}

parquet_group *group_queue_pop(group_queue *queue, batch_encoder *encoder)
{
    assert(group_queue_count(queue) > 0);
    queued_group *front = queue_at(queue, queue->popped);
    pthread_mutex_lock(&queue->lock);
    help_with(queue, front, encoder);
    while (front->helper_count > 0)
        pthread_cond_wait(&queue->has_helper_left, &queue->lock);
    queue->popped++;
    pthread_mutex_unlock(&queue->lock);
    if (!front->has_failed)
        return front->group;
    parquet_group_free(front->group);
    return NULL;
}
