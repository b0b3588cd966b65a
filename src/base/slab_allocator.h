/* The allocator for column buffers. Touching fresh memory costs a page fault for every small page,
 * so blocks are cut from large slabs of huge pages instead.
 *
 * Blocks are cut from the current slab one after another, and are never reused singly. A slab is
 * reused or unmapped once all its blocks have been freed. Blocks end up in Arrow arrays that may
 * outlive the read, so both slabs and the allocator count their references:
 *
 *     block --> slab --> slab_allocator
 */
#ifndef BASE_SLAB_ALLOCATOR_H
#define BASE_SLAB_ALLOCATOR_H

#include "rowmill/common.h"

typedef struct slab_allocator slab_allocator;

/* The data is aligned to 64 bytes. A zeroed struct is an empty block. */
typedef struct {
    char *data;
    size_t capacity;
    struct slab *slab; /* NULL if the block came from the C library's allocator. */
} block;

/* The allocator keeps about `spare_bytes` of free slabs for reuse. Pass 0 if most blocks will
 * outlive it. Returns NULL if memory runs out. */
slab_allocator *slab_allocator_new(int64_t spare_bytes);

/* Blocks stay valid after this call, and any thread may free them later. */
void slab_allocator_free(slab_allocator *allocator);

/* Grows the block to at least `capacity` bytes, preserving its first `kept` bytes. If `allocator`
 * is NULL, the C library's is used. If memory runs out, it returns false and leaves the block
 * unchanged. */
ROWMILL_MUST_CHECK bool block_grow(block *grown, slab_allocator *allocator, size_t capacity,
                                   size_t kept);
void block_free(block *freed);

#endif
