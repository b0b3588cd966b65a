/* The buffers of one column, in Arrow's layout but for bools, which take a byte each. Its owner
 * knows how many entries it has. */
#ifndef TABLE_COLUMN_BUFFERS_H
#define TABLE_COLUMN_BUFFERS_H

#include <assert.h>

#include "base/compiler.h"
#include "base/slab_allocator.h"
#include "value/infer.h"

/* Text is copied in whole vectors, so this much after it must be readable and writable. */
enum { COPY_SLACK = 64 };

/* What 32-bit offsets can address. */
#define MAX_CHARS ((size_t)INT32_MAX - 4 * COPY_SLACK)

typedef struct {
    block values;   /* Or the offsets of a string or list. Empty for a struct. */
    block chars;    /* Of a string. */
    block validity; /* Empty until the first null; then every bit past the entries is set. */
    value_type type;
    uint8_t width; /* Of an entry in `values`. */
    bool has_offsets;
} column_buffers;

HOT_INLINE int32_t *buffers_offsets(const column_buffers *entries)
{
    return (int32_t *)(void *)entries->values.data;
}

/* Empty vectors of each kind. */
column_buffers buffers_of(value_type type);
column_buffers buffers_of_lists(void);
column_buffers buffers_of_structs(void);

/* Frees the buffers and keeps the kind. */
void buffers_free(column_buffers *entries);

/* In what follows, a false result means that memory ran out, and leaves the entries as they were.
 */

/* Makes room for `capacity` entries, keeping `length`. */
ROWMILL_MUST_CHECK bool buffers_reserve(column_buffers *entries, slab_allocator *memory,
                                        int64_t length, int64_t capacity);

/* Gives it a validity bitmap for `capacity` entries, if it has none. */
ROWMILL_MUST_CHECK bool buffers_allow_nulls(column_buffers *entries, slab_allocator *memory,
                                            int64_t capacity);

/* Makes the first `count` entries of a vector that has room for them null. */
ROWMILL_MUST_CHECK bool buffers_start_with_nulls(column_buffers *entries, slab_allocator *memory,
                                                 int64_t count, int64_t capacity);

/* Writes entry `index`, the last, of a string vector. Its text must stay within MAX_CHARS. */
ROWMILL_MUST_CHECK bool buffers_store_text(column_buffers *entries, slab_allocator *memory,
                                           int64_t index, rowmill_text text, size_t expected_chars);

ROWMILL_MUST_CHECK bool buffers_copy(const column_buffers *entries, slab_allocator *memory,
                                     int64_t length, column_buffers *copy);

typedef enum { CONVERTED, CONVERSION_LOSSY, CONVERSION_OUT_OF_MEMORY } conversion;

/* Converts `length` entries to another type, in which text is read as `written` and any value can
 * be printed. Unless it gives CONVERTED, the vector is unchanged. */
conversion buffers_convert(column_buffers *entries, slab_allocator *memory, int64_t length,
                           int64_t capacity, value_type type, const spelling *written);

void buffers_mark_valid(column_buffers *entries, int64_t from, int64_t to);
int64_t buffers_count_nulls(const column_buffers *entries, int64_t length);
size_t buffers_bytes_used(const column_buffers *entries, int64_t length);

/* A valid entry of a plain vector. Its text may be in `spare`. */
rowmill_value buffers_value(const column_buffers *entries, int64_t index,
                            char spare[VALUE_TEXT_CAPACITY]);

HOT_INLINE bool buffers_is_valid(const column_buffers *entries, int64_t index)
{
    return entries->validity.data == NULL ||
           (entries->validity.data[index >> 3] >> (index & 7) & 1);
}

/* Writes the last entry of a vector that allows nulls. */
HOT_INLINE void buffers_store_null(column_buffers *entries, int64_t index)
{
    ((uint8_t *)entries->validity.data)[index >> 3] &= (uint8_t) ~(1U << (index & 7));
    if (entries->has_offsets)
        buffers_offsets(entries)[index + 1] = buffers_offsets(entries)[index];
    else if (entries->width > 0)
        memset(entries->values.data + index * entries->width, 0, sizeof(scalar));
}

/* Writes the last entry of a vector of fixed width. */
HOT_INLINE void buffers_store_scalar(column_buffers *entries, int64_t index, const scalar *value)
{
    assert(entries->values.data != NULL);
    memcpy(entries->values.data + index * entries->width, value, sizeof *value);
}

HOT_INLINE rowmill_text buffers_text(const column_buffers *entries, int64_t index)
{
    const int32_t *offset = buffers_offsets(entries) + index;
    if (offset[0] == offset[1])
        return (rowmill_text){"", 0};
    return (rowmill_text){entries->chars.data + offset[0], (size_t)(offset[1] - offset[0])};
}

/* The bytes of text, or the items of a list, in the first `length` entries. */
HOT_INLINE int32_t buffers_extent(const column_buffers *entries, int64_t length)
{
    return length == 0 ? 0 : buffers_offsets(entries)[length];
}

#endif
