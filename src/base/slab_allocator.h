/* Memory for columns. Fresh small pages are slow to touch, so blocks are carved from slabs of huge
 * pages, and a slab whose blocks have all been freed is used again. */
#ifndef BASE_SLAB_ALLOCATOR_H
#define BASE_SLAB_ALLOCATOR_H

#include "rowmill/common.h"

typedef struct slab_allocator slab_allocator;

/* Aligned to 64 bytes. A zeroed struct is empty. */
typedef struct {
    char *data;
    size_t capacity;
    struct slab *slab; /* NULL if the block is the C allocator's. */
} block;

/* Keeps about `spare_bytes` of free slabs: give 0 if most blocks will outlast the pool. NULL if
 * memory runs out. */
slab_allocator *slab_allocator_new(int64_t spare_bytes);

/* Blocks stay valid, and can be freed later on any thread. */
void slab_allocator_free(slab_allocator *memory);

/* Moves to a block of at least `capacity` bytes, keeping the first `kept`. With a NULL pool it uses
 * the C allocator. False, with the block unchanged, if memory runs out. */
ROWMILL_MUST_CHECK bool block_grow(block *grown, slab_allocator *memory, size_t capacity,
                                   size_t kept);
void block_free(block *freed);

#endif
