/* A sparse array stores only some of its entries, and their *positions*: the rising indexes of the
 * rows, or of the items of the nearest list, that they belong to. All other entries are null.
 *
 * Arrow has no such layout, so these arrays never leave the library. They go from a pass to the
 * Parquet encoder, as an ArrowArray whose length counts the stored entries, and which has the
 * positions in a fourth buffer. Every member of a sparse struct is sparse too. */
#ifndef BASE_SPARSE_ARRAY_H
#define BASE_SPARSE_ARRAY_H

#include "rowmill/arrow_abi.h"
#include "rowmill/common.h"

enum { POSITIONS_BUFFER = 3, SPARSE_BUFFER_COUNT };

static inline bool array_is_sparse(const struct ArrowArray *array)
{
    return array->n_buffers == SPARSE_BUFFER_COUNT;
}

/* Returns how many of the positions are below `position`. */
static inline int64_t positions_count_below(const int32_t *positions, int64_t count,
                                            int64_t position)
{
    int64_t low = 0;
    while (low < count) {
        int64_t middle = low + (count - low) / 2;
        if (positions[middle] < position)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

#endif
