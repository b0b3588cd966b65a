#include "exec/pass/prefetcher.h"

#include "exec/input/thread.h"

enum { FILES_AHEAD = 2 * MAX_FETCHERS, GROWTH = 8 };

void prefetcher_init(prefetcher *fetcher, rowmill_source *source)
{
    *fetcher = (prefetcher){.source = source};
    pthread_mutex_init(&fetcher->lock, NULL);
    pthread_cond_init(&fetcher->has_work, NULL);
}

static bool is_stopping(void *context)
{
    const prefetcher *fetcher = context;
    return fetcher->is_stopping;
}

static void *fetch_queued_ranges(void *context)
{
    prefetcher *fetcher = context;
    const executor_hooks hooks = {.is_cancelled = is_stopping, .context = fetcher};
    pthread_mutex_lock(&fetcher->lock);
    while (!fetcher->is_stopping) {
        if (fetcher->count == 0) {
            fetcher->idle_threads++;
            pthread_cond_wait(&fetcher->has_work, &fetcher->lock);
            fetcher->idle_threads--;
            continue;
        }
        queued_range range = fetcher->queue[fetcher->first++ % MAX_QUEUED_RANGES];
        fetcher->count--;
        pthread_mutex_unlock(&fetcher->lock);
        ranged_input_prefetch(range.input, &hooks, range.offset, range.end);
        pthread_mutex_lock(&fetcher->lock);
    }
    pthread_mutex_unlock(&fetcher->lock);
    return NULL;
}

bool prefetcher_ask(prefetcher *fetcher, position start, int64_t size)
{
    ranged_input *input = source_ranges(fetcher->source, start.file);
    if (input == NULL)
        return true;
    pthread_mutex_lock(&fetcher->lock);
    bool has_room = fetcher->count < MAX_QUEUED_RANGES;
    if (has_room)
        fetcher->queue[(fetcher->first + fetcher->count++) % MAX_QUEUED_RANGES] =
            (queued_range){input, start.offset, start.offset + size};
    bool needs_thread = fetcher->count > (size_t)fetcher->idle_threads;
    pthread_cond_signal(&fetcher->has_work);
    pthread_mutex_unlock(&fetcher->lock);
    if (needs_thread && fetcher->thread_count < MAX_FETCHERS &&
        start_thread(&fetcher->threads[fetcher->thread_count], fetch_queued_ranges, fetcher))
        fetcher->thread_count++;
    return has_room;
}

static position find_horizon(const rowmill_source *source, position from, int64_t distance)
{
    size_t last = MIN(from.file + FILES_AHEAD, source_count(source));
    position horizon = {from.file, from.offset + distance};
    for (; horizon.file < last; horizon.file++) {
        int64_t size = MAX(source_stored_size(source, horizon.file), 0);
        if (horizon.offset < size)
            return horizon;
        horizon.offset -= size;
    }
    return (position){last, 0};
}

void prefetcher_follow(prefetcher *fetcher, position reached, position until, int64_t bytes_done)
{
    const range_cache *cache = source_range_cache(fetcher->source);
    if (cache == NULL)
        return;
    /* The rest of the cache holds what is being read, and what readers have fetched themselves. */
    int64_t distance = MIN(cache->block_bytes + GROWTH * bytes_done, cache->capacity / 8 * 5);
    until = position_min(until, (position){source_count(fetcher->source), 0});
    position horizon = position_min(find_horizon(fetcher->source, reached, distance), until);
    position *next = &fetcher->next;
    if (position_is_before(*next, reached))
        *next = reached;
    while (position_is_before(*next, horizon)) {
        int64_t size = cache->block_bytes - next->offset % RANGE_PAGE_BYTES;
        if (next->file == until.file)
            size = MIN(size, until.offset - next->offset);
        if (!prefetcher_ask(fetcher, *next, size))
            return;
        next->offset += size;
        if (next->offset >= source_stored_size(fetcher->source, next->file))
            *next = (position){next->file + 1, 0};
    }
}

void prefetcher_stop(prefetcher *fetcher)
{
    if (fetcher->source == NULL)
        return;
    pthread_mutex_lock(&fetcher->lock);
    fetcher->is_stopping = true;
    pthread_cond_broadcast(&fetcher->has_work);
    pthread_mutex_unlock(&fetcher->lock);
    for (int i = 0; i < fetcher->thread_count; i++)
        pthread_join(fetcher->threads[i], NULL);
    pthread_cond_destroy(&fetcher->has_work);
    pthread_mutex_destroy(&fetcher->lock);
    *fetcher = (prefetcher){0};
}
