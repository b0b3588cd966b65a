/* Fetching ranged inputs ahead of their readers, so that many slow requests overlap.
 *
 * The fetched bytes go into the source's cache, where the readers find them. A reader that comes
 * first fetches for itself, so nothing here affects a result, and failures are ignored. No thread
 * starts unless the source has a ranged input. */
#ifndef EXEC_PASS_PREFETCHER_H
#define EXEC_PASS_PREFETCHER_H

#include <pthread.h>

#include "exec/pass/cursor.h"
#include "io/source/source.h"

enum { MAX_FETCHERS = 20, MAX_QUEUED_RANGES = 64 };

typedef struct {
    ranged_input *input;
    int64_t offset;
    position end;
} queued_range;

/* All positions here count stored bytes. */
typedef struct {
    /* Only the owner uses these. */
    rowmill_source *source;
    position next; /* prefetcher_follow has asked for everything before this. */
    pthread_t threads[MAX_FETCHERS];
    int thread_count;

    /* The cache's lock guards the fields below. Ranges thus enter the cache in the order of the
     * queue however the threads are scheduled, and none is dropped before an earlier one. */
    range_cache *cache; /* NULL if the source has no ranged input. */
    pthread_cond_t has_work;
    queued_range queue[MAX_QUEUED_RANGES];
    size_t first;
    size_t count;
    int idle_threads;
    _Atomic bool is_stopping; /* May be read without the lock. */
} prefetcher;

void prefetcher_init(prefetcher *fetcher, rowmill_source *source);

/* Asks for `size` bytes at `start`. Returns false if too many ranges are waiting already. */
bool prefetcher_ask(prefetcher *fetcher, position start, int64_t size);

/* Asks for what a pass will read next, now that it has read `bytes_done` and stands at `reached`.
 * The distance grows with `bytes_done`, so that a read that ends early wastes little. */
void prefetcher_follow(prefetcher *fetcher, position reached, position until, int64_t bytes_done);

/* Waits for the requests that are under way. It accepts a zeroed struct, and leaves one. */
void prefetcher_stop(prefetcher *fetcher);

#endif
