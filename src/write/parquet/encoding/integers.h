/* The loops over integers that vector instructions speed up. */
#ifndef WRITE_PARQUET_ENCODING_INTEGERS_H
#define WRITE_PARQUET_ENCODING_INTEGERS_H

#include "simd/kernel.h"

typedef enum { ORDER_SIGNED, ORDER_UNSIGNED, ORDER_FLOAT } word_order;

/* Maps a word to a key that sorts as a signed integer, and a key back to its word. A negative
 * float falls as its bits rise, so those bits are flipped. NaNs land beyond the infinities. */
static inline int64_t order_key(word_order order, uint64_t word)
{
    if (order == ORDER_FLOAT)
        return (int64_t)(word ^ (uint64_t)((int64_t)word >> 63) >> 1);
    return (int64_t)(order == ORDER_UNSIGNED ? word ^ (uint64_t)1 << 63 : word);
}

typedef struct {
    int64_t min, max;
} key_range;

KERNEL_DECLARE(key_range, find_key_range, (const uint64_t *words, size_t count, word_order order));

/* Each word must be less than 65,536 above `base`. */
KERNEL_DECLARE(void, subtract_base,
               (const uint64_t *words, size_t count, uint64_t base, uint16_t *offsets));

/* Writes ids of `width` bits, from 1 to 32, in the hybrid of runs and bit-packing, and returns the
 * size. `out` must have room for hybrid_capacity() bytes. */
KERNEL_DECLARE(size_t, write_hybrid,
               (const uint32_t *ids, size_t count, unsigned width, char *out));

static inline size_t hybrid_capacity(size_t count, unsigned width)
{
    return (count / 8 + 8) * (width + 8);
}

#endif
