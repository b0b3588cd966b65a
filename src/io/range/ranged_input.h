/* An input whose bytes are fetched a range at a time, as from an object store, and the cache that
 * the ranged inputs of a source share.
 *
 * An input is divided into pages. One request fetches a run of pages, called a block:
 *
 *     pages     | 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 |
 *     blocks    [ready  ]       [ready      ][loading]
 *
 * The thread that first needs a page fetches it, and others wait for that thread. So no byte is
 * fetched twice while it is cached. Input is mostly read once from front to back, so the oldest
 * block is the first to be dropped. A page remembers its number of lines even then, so that finding
 * the line of an error does not fetch the input again.
 *
 * All functions but those that make and free may be called from any thread. */
#ifndef IO_RANGE_RANGED_INPUT_H
#define IO_RANGE_RANGED_INPUT_H

#include <pthread.h>

#include "base/compiler.h"
#include "io/executor_hooks.h"
#include "io/line_counter.h"
#include "rowmill/rowmill.h"

#define RANGE_PAGE_BYTES (256 * KIB)

typedef struct range_block range_block;

typedef struct {
    /* These are set before any input is read. */
    int64_t capacity;    /* In bytes. Blocks that are in use may exceed it. */
    int64_t block_bytes; /* The most that one request fetches: a whole number of pages. */
    kernel_id kernel;

    pthread_mutex_t lock; /* Guards the fields below, and all blocks and pages. */
    pthread_cond_t loaded;
    range_block *oldest;
    range_block *newest;
    int64_t size;
} range_cache;

void range_cache_init(range_cache *cache);
void range_cache_configure(range_cache *cache, int64_t capacity, kernel_id kernel);

/* Its inputs must have been freed. */
void range_cache_free(range_cache *cache);

typedef struct ranged_input ranged_input;

/* Borrows `name`. Returns NULL if memory runs out. */
ranged_input *ranged_input_new(range_cache *cache, const char *name, int64_t size,
                               rowmill_range_callback read, void *context);
void ranged_input_free(ranged_input *input);

/* Copies a range, which must lie within the input. */
ROWMILL_MUST_CHECK rowmill_status ranged_input_read(ranged_input *input,
                                                    const executor_hooks *hooks, int64_t offset,
                                                    char *out, size_t size, rowmill_error *error);

/* Brings a range into the cache. A failure is left for the read of that range to meet again. The
 * caller holds the cache's lock, which is given up during each request. */
void ranged_input_prefetch(ranged_input *input, const executor_hooks *hooks, int64_t offset,
                           int64_t end);

/* Advances `counter` towards `end` over whole pages whose lines are known. The counter's offsets
 * begin at `origin` of the input. Returns false if counting on would mean fetching much that has
 * never been read, as it would for a late partition. */
bool ranged_input_skip_lines(ranged_input *input, int64_t origin, line_counter *counter,
                             int64_t end);

#endif
