/* The buffers of one column, in Arrow's layout but for bools, which take a byte each. Its owner
 * knows how many entries it has. */
#ifndef TABLE_VECTOR_H
#define TABLE_VECTOR_H

#include "base/compiler.h"
#include "base/pool.h"
#include "value/type.h"

/* Text is copied in whole vectors, so this much after it must be readable and writable. */
enum { COPY_SLACK = 64 };

typedef struct {
    block values;   /* Or the offsets of a string or list. Empty for a struct. */
    block chars;    /* Of a string. */
    block validity; /* Empty until the first null; then every bit past the entries is set. */
    value_type type;
    uint8_t width; /* Of an entry in `values`. */
    bool has_offsets;
} vector;

HOT_INLINE int32_t *vector_offsets(const vector *entries)
{
    return (int32_t *)(void *)entries->values.data;
}

#endif
