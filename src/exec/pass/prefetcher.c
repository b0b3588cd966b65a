#include "exec/pass/prefetcher.h"

#include "exec/input/thread.h"

enum { FILES_AHEAD = 2 * MAX_FETCHERS, GROWTH = 8 };

void prefetcher_init(prefetcher *fetcher, rowmill_source *source)
{
    *fetcher = (prefetcher){.source = source, .cache = source_range_cache(source)};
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
    pthread_mutex_lock(&fetcher->cache->lock);
    while (!fetcher->is_stopping) {
        if (fetcher->count == 0) {
            fetcher->idle_threads++;
            pthread_cond_wait(&fetcher->has_work, &fetcher->cache->lock);
            fetcher->idle_threads--;
            continue;
        }
        queued_range range = fetcher->queue[fetcher->first++ % MAX_QUEUED_RANGES];
        fetcher->count--;
        ranged_input_prefetch(range.input, &hooks, range.offset, range.end.offset);
    }
    pthread_mutex_unlock(&fetcher->cache->lock);
    return NULL;
}

bool prefetcher_ask(prefetcher *fetcher, position start, int64_t size)
{
    ranged_input *input = source_ranges(fetcher->source, start.file);
    if (input == NULL)
        return true;
    pthread_mutex_lock(&fetcher->cache->lock);
    bool has_room = fetcher->count < MAX_QUEUED_RANGES;
    if (has_room)
        fetcher->queue[(fetcher->first + fetcher->count++) % MAX_QUEUED_RANGES] =
            (queued_range){input, start.offset, {start.file, start.offset + size}};
    bool needs_thread = fetcher->count > (size_t)fetcher->idle_threads;
    pthread_cond_signal(&fetcher->has_work);
    pthread_mutex_unlock(&fetcher->cache->lock);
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

/* Fetching what the pass has read already would push out of the cache what it has not. */
static void drop_passed_ranges(prefetcher *fetcher, position reached)
{
    pthread_mutex_lock(&fetcher->cache->lock);
    while (fetcher->count > 0 &&
           !position_is_before(reached, fetcher->queue[fetcher->first % MAX_QUEUED_RANGES].end)) {
        fetcher->first++;
        fetcher->count--;
    }
    pthread_mutex_unlock(&fetcher->cache->lock);
}

void prefetcher_follow(prefetcher *fetcher, position reached, position until, int64_t bytes_done)
{
    const range_cache *cache = fetcher->cache;
    if (cache == NULL)
        return;
    drop_passed_ranges(fetcher, reached);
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
    if (fetcher->thread_count > 0) {
        pthread_mutex_lock(&fetcher->cache->lock);
        fetcher->is_stopping = true;
        pthread_cond_broadcast(&fetcher->has_work);
        pthread_mutex_unlock(&fetcher->cache->lock);
    }
    for (int i = 0; i < fetcher->thread_count; i++)
        pthread_join(fetcher->threads[i], NULL);
    pthread_cond_destroy(&fetcher->has_work);
    *fetcher = (prefetcher){0};
}
