#include "io/archive/cursor_cache.h"

#include "base/lock.h"

void cursor_cache_init(cursor_cache *cache)
{
    cache->count = 0;
    pthread_mutex_init(&cache->lock, NULL);
}

void cursor_cache_free(cursor_cache *cache)
{
    for (size_t i = 0; i < cache->count; i++)
        archive_cursor_free(cache->cursors[i]);
    pthread_mutex_destroy(&cache->lock);
}

static archive_cursor *cursor_cache_remove(cursor_cache *cache, size_t index)
{
    ASSERT_LOCKED(&cache->lock);
    assert(index < cache->count);
    archive_cursor *cursor = cache->cursors[index];
    cache->count--;
    for (size_t i = index; i < cache->count; i++)
        cache->cursors[i] = cache->cursors[i + 1];
    return cursor;
}

void cursor_cache_put(cursor_cache *cache, archive_cursor *cursor)
{
    pthread_mutex_lock(&cache->lock);
    archive_cursor *oldest =
        cache->count == CURSOR_CACHE_CAPACITY ? cursor_cache_remove(cache, 0) : NULL;
    cache->cursors[cache->count++] = cursor;
    pthread_mutex_unlock(&cache->lock);
    archive_cursor_free(oldest);
}

archive_cursor *cursor_cache_take(cursor_cache *cache, const stored_input *stored, int64_t ordinal)
{
    pthread_mutex_lock(&cache->lock);
    size_t best = 0;
    int64_t best_ordinal = -1;
    for (size_t i = 0; i < cache->count; i++) {
        const archive_cursor *cursor = cache->cursors[i];
        if (cursor->stack.file->stored == stored && cursor->next_ordinal <= ordinal &&
            cursor->next_ordinal > best_ordinal) {
            best = i;
            best_ordinal = cursor->next_ordinal;
        }
    }
    archive_cursor *cursor = best_ordinal >= 0 ? cursor_cache_remove(cache, best) : NULL;
    pthread_mutex_unlock(&cache->lock);
    return cursor;
}
