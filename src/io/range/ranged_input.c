#include "io/range/ranged_input.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"

#define LARGEST_BLOCK_BYTES (4 * MIB)
enum { FEWEST_BLOCKS = 32 };

typedef struct {
    range_block *block; /* NULL if the page is not cached. */
    int32_t line_ends;  /* This and the next two are valid if `is_counted`. */
    bool starts_with_lf;
    bool ends_with_cr;
    bool is_counted;
} range_page;

struct range_block {
    ranged_input *input;
    int64_t offset;
    int64_t size;
    range_block *older;
    range_block *newer;
    int users; /* The threads that fill or copy `bytes`, which they do without the lock. */
    bool is_ready;
    char bytes[];
};

struct ranged_input {
    range_cache *cache;
    const char *name;
    int64_t size;
    rowmill_range_callback read;
    void *context;
    range_page pages[];
};

void range_cache_init(range_cache *cache)
{
    *cache = (range_cache){.block_bytes = RANGE_PAGE_BYTES};
    pthread_mutex_init(&cache->lock, NULL);
    pthread_cond_init(&cache->loaded, NULL);
}

void range_cache_configure(range_cache *cache, int64_t capacity, kernel_id kernel)
{
    int64_t pages = MIN(capacity / FEWEST_BLOCKS, LARGEST_BLOCK_BYTES) / RANGE_PAGE_BYTES;
    cache->block_bytes = MAX(pages, 1) * RANGE_PAGE_BYTES;
    cache->capacity = MAX(capacity, FEWEST_BLOCKS * cache->block_bytes);
    cache->kernel = kernel;
}

void range_cache_free(range_cache *cache)
{
    assert(cache->oldest == NULL);
    pthread_cond_destroy(&cache->loaded);
    pthread_mutex_destroy(&cache->lock);
}

static range_page *page_at(ranged_input *input, int64_t offset)
{
    return &input->pages[offset / RANGE_PAGE_BYTES];
}

static void link_as_newest(range_cache *cache, range_block *block)
{
    block->older = cache->newest;
    block->newer = NULL;
    *(cache->newest != NULL ? &cache->newest->newer : &cache->oldest) = block;
    cache->newest = block;
    cache->size += block->size;
}

static void unlink_block(range_cache *cache, const range_block *block)
{
    *(block->older != NULL ? &block->older->newer : &cache->oldest) = block->newer;
    *(block->newer != NULL ? &block->newer->older : &cache->newest) = block->older;
    cache->size -= block->size;
}

static void point_pages(const range_block *block, range_block *target)
{
    for (int64_t at = 0; at < block->size; at += RANGE_PAGE_BYTES)
        page_at(block->input, block->offset + at)->block = target;
}

static void drop_block(range_cache *cache, range_block *block)
{
    unlink_block(cache, block);
    point_pages(block, NULL);
    free(block);
}

static void make_room(range_cache *cache, int64_t size)
{
    range_block *block = cache->oldest;
    while (block != NULL && cache->size + size > cache->capacity) {
        range_block *newer = block->newer;
        if (block->users == 0)
            drop_block(cache, block);
        block = newer;
    }
}

ranged_input *ranged_input_new(range_cache *cache, const char *name, int64_t size,
                               rowmill_range_callback read, void *context)
{
    size_t pages = (size_t)(size / RANGE_PAGE_BYTES + 1);
    ranged_input *input = calloc(1, sizeof *input + pages * sizeof input->pages[0]);
    if (input != NULL)
        *input = (ranged_input){cache, name, size, read, context};
    return input;
}

void ranged_input_free(ranged_input *input)
{
    for (int64_t at = 0; input != NULL && at < input->size; at += RANGE_PAGE_BYTES) {
        range_block *block = page_at(input, at)->block;
        if (block != NULL) {
            at += (block->size - 1) / RANGE_PAGE_BYTES * RANGE_PAGE_BYTES;
            drop_block(input->cache, block);
        }
    }
    free(input);
}

static rowmill_status fill_block(range_block *block, const executor_hooks *hooks,
                                 rowmill_error *error)
{
    const ranged_input *input = block->input;
    for (int64_t done = 0; done < block->size;) {
        int64_t count = input->read(input->context, block->offset + done, block->bytes + done,
                                    (size_t)(block->size - done));
        if (count == -EINTR) {
            if (hooks_check_cancelled(hooks, error) != ROWMILL_OK)
                return ROWMILL_CANCELLED;
        } else if (count == 0 || count == -ESTALE) {
            return error_from_system(error, ESTALE, "read it, because it has changed", input->name);
        } else if (count < 0 || count > block->size - done) {
            int code = count < 0 && count > INT_MIN ? (int)-count : EOVERFLOW;
            return error_from_system(error, code, "read", input->name);
        } else {
            done += count;
        }
    }
    return ROWMILL_OK;
}

static size_t count_lines(const range_block *block, range_page *counts)
{
    size_t count = 0;
    for (int64_t at = 0; at < block->size; at += RANGE_PAGE_BYTES) {
        rowmill_text bytes = {block->bytes + at, (size_t)MIN(block->size - at, RANGE_PAGE_BYTES)};
        line_counter counter = {0};
        line_counter_advance(&counter, block->input->cache->kernel, bytes);
        counts[count++] = (range_page){.line_ends = (int32_t)counter.line_ends,
                                       .starts_with_lf = bytes.data[0] == '\n',
                                       .ends_with_cr = counter.follows_cr,
                                       .is_counted = true};
    }
    return count;
}

/* Fetches from the page that holds `offset`, which is not cached, up to `end` or the next page that
 * is cached. It gives up the lock in the meantime. */
static rowmill_status load_block(ranged_input *input, const executor_hooks *hooks, int64_t offset,
                                 int64_t end, rowmill_error *error)
{
    range_cache *cache = input->cache;
    ASSERT_LOCKED(&cache->lock);
    int64_t start = offset - offset % RANGE_PAGE_BYTES;
    int64_t stop = start + RANGE_PAGE_BYTES;
    end = MIN(MIN(end, input->size), start + cache->block_bytes);
    while (stop < end && page_at(input, stop)->block == NULL)
        stop += RANGE_PAGE_BYTES;
    int64_t size = MIN(stop, input->size) - start;
    make_room(cache, size);
    range_block *block = malloc(sizeof *block + (size_t)size);
    if (block == NULL)
        return error_out_of_memory(error);
    *block = (range_block){.input = input, .offset = start, .size = size, .users = 1};
    link_as_newest(cache, block);
    point_pages(block, block);

    pthread_mutex_unlock(&cache->lock);
    range_page counts[LARGEST_BLOCK_BYTES / RANGE_PAGE_BYTES];
    rowmill_status status = fill_block(block, hooks, error);
    size_t pages = status == ROWMILL_OK ? count_lines(block, counts) : 0;
    pthread_mutex_lock(&cache->lock);

    pthread_cond_broadcast(&cache->loaded);
    if (status != ROWMILL_OK) {
        drop_block(cache, block);
        return status;
    }
    memcpy(page_at(input, start), counts, pages * sizeof counts[0]);
    point_pages(block, block);
    block->users = 0;
    block->is_ready = true;
    return ROWMILL_OK;
}

/* A read that goes on from a cached block is probably sequential, so each such request is twice as
 * long as the one before. */
static int64_t end_of_request(ranged_input *input, int64_t offset, int64_t wanted_end)
{
    const range_block *before =
        offset >= RANGE_PAGE_BYTES ? page_at(input, offset - RANGE_PAGE_BYTES)->block : NULL;
    return before == NULL ? wanted_end
                          : MAX(wanted_end, before->offset + before->size + 2 * before->size);
}

/* The hooks may call the user's code, so they run without the lock. */
static rowmill_status await_any_block(range_cache *cache, const executor_hooks *hooks,
                                      rowmill_error *error)
{
    struct timespec deadline = clock_after_ms(CANCEL_INTERVAL_MS);
    pthread_cond_timedwait(&cache->loaded, &cache->lock, &deadline);
    pthread_mutex_unlock(&cache->lock);
    rowmill_status status = hooks_check_cancelled(hooks, error);
    pthread_mutex_lock(&cache->lock);
    return status;
}

/* Returns how many bytes it has copied. */
static int64_t copy_from(range_cache *cache, range_block *block, int64_t offset, int64_t end,
                         char *out)
{
    int64_t size = MIN(end, block->offset + block->size) - offset;
    block->users++;
    pthread_mutex_unlock(&cache->lock);
    memcpy(out, block->bytes + (offset - block->offset), (size_t)size);
    pthread_mutex_lock(&cache->lock);
    block->users--;
    return size;
}

rowmill_status ranged_input_read(ranged_input *input, const executor_hooks *hooks, int64_t offset,
                                 char *out, size_t size, rowmill_error *error)
{
    range_cache *cache = input->cache;
    int64_t end = offset + (int64_t)size;
    assert(end <= input->size);
    rowmill_status status = ROWMILL_OK;
    pthread_mutex_lock(&cache->lock);
    for (int64_t at = offset; at < end && status == ROWMILL_OK;) {
        range_block *block = page_at(input, at)->block;
        if (block == NULL)
            status = load_block(input, hooks, at, end_of_request(input, at, end), error);
        else if (!block->is_ready)
            status = await_any_block(cache, hooks, error);
        else
            at += copy_from(cache, block, at, end, out + (at - offset));
    }
    pthread_mutex_unlock(&cache->lock);
    return status;
}

void ranged_input_prefetch(ranged_input *input, const executor_hooks *hooks, int64_t offset,
                           int64_t end)
{
    range_cache *cache = input->cache;
    rowmill_status status = ROWMILL_OK;
    ASSERT_LOCKED(&cache->lock);
    while (offset < MIN(end, input->size) && status == ROWMILL_OK) {
        range_block *block = page_at(input, offset)->block;
        if (block == NULL) {
            status = load_block(input, hooks, offset, end, NULL);
        } else {
            /* It is about to be read, so it must not be the next to go. */
            unlink_block(cache, block);
            link_as_newest(cache, block);
            offset = block->offset + block->size;
        }
    }
}

bool ranged_input_skip_lines(ranged_input *input, int64_t origin, line_counter *counter,
                             int64_t end)
{
    if ((origin + counter->offset) % RANGE_PAGE_BYTES != 0)
        return true;
    pthread_mutex_lock(&input->cache->lock);
    const range_page *page = page_at(input, origin + counter->offset);
    for (; counter->offset + RANGE_PAGE_BYTES <= end && page->is_counted; page++) {
        counter->line_ends += page->line_ends - (counter->follows_cr && page->starts_with_lf);
        counter->follows_cr = page->ends_with_cr;
        counter->offset += RANGE_PAGE_BYTES;
    }
    pthread_mutex_unlock(&input->cache->lock);
    /* The workers of a pass are never this far ahead of the first page that none has read. */
    return end - counter->offset <= input->cache->capacity;
}
