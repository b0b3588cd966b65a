#include "exec/write/shared_group.h"

#include <assert.h>

void shared_group_init(shared_group *shared)
{
    *shared = (shared_group){.lock = PTHREAD_MUTEX_INITIALIZER,
                             .has_helper_left = PTHREAD_COND_INITIALIZER};
}

void shared_group_offer(shared_group *shared, parquet_group *group)
{
    assert(shared->group == NULL);
    pthread_mutex_lock(&shared->lock);
    shared->group = group;
    shared->has_columns_left = true;
    pthread_mutex_unlock(&shared->lock);
}

void shared_group_help(shared_group *shared, batch_encoder *encoder)
{
    pthread_mutex_lock(&shared->lock);
    parquet_group *group = shared->has_columns_left ? shared->group : NULL;
    shared->helper_count += group != NULL;
    pthread_mutex_unlock(&shared->lock);
    if (group == NULL)
        return;
    parquet_encoder *parquet = batch_encoder_for_parquet(encoder);
    bool ok = parquet != NULL && parquet_encode_group(parquet, group, NULL) == ROWMILL_OK;
    pthread_mutex_lock(&shared->lock);
    shared->has_columns_left = false;
    shared->has_failed |= !ok;
    shared->helper_count--;
    pthread_cond_signal(&shared->has_helper_left);
    pthread_mutex_unlock(&shared->lock);
}

bool shared_group_is_encoded(shared_group *shared)
{
    pthread_mutex_lock(&shared->lock);
    bool is_encoded = !shared->has_columns_left && shared->helper_count == 0;
    pthread_mutex_unlock(&shared->lock);
    return is_encoded;
}

parquet_group *shared_group_take_back(shared_group *shared, batch_encoder *encoder)
{
    parquet_group *group = shared->group;
    assert(group != NULL);
    shared_group_help(shared, encoder);
    pthread_mutex_lock(&shared->lock);
    while (shared->helper_count > 0)
        pthread_cond_wait(&shared->has_helper_left, &shared->lock);
    shared->group = NULL;
    bool has_failed = shared->has_failed;
    pthread_mutex_unlock(&shared->lock);
    if (!has_failed)
        return group;
    parquet_group_free(group);
    return NULL;
}
