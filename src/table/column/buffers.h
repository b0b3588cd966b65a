/* The buffers of one column. They have Arrow's layout, so that they can be exported without a copy,
 * except that a bool takes a whole byte. They do not record how many entries they hold: the caller
 * passes that in.
 *
 * Entries are written in order, and writing one may overwrite the bytes after it. That lets text
 * and scalars be copied in blocks of a fixed size. */
#ifndef TABLE_COLUMN_BUFFERS_H
#define TABLE_COLUMN_BUFFERS_H

#include <assert.h>

#include "base/compiler.h"
#include "base/slab_allocator.h"
#include "value/infer.h"

/* Text is copied in blocks of up to this size, so this many bytes must be readable after the source
 * and writable after the destination. */
enum { COPY_SLACK = 64 };

/* The most text that one column can hold, given its 32-bit offsets. */
#define MAX_CHARS ((size_t)INT32_MAX - 4 * COPY_SLACK)

typedef struct {
    block values;   /* The values, or the offsets of a string or list. A struct has none. */
    block chars;    /* The text of a string column. */
    block validity; /* It is allocated at the first null. Bits past the last entry are set. */
    value_type type;
    uint8_t width; /* The size in bytes of one entry of `values`. */
    bool has_offsets;
} column_buffers;

HOT_INLINE int32_t *buffers_offsets(const column_buffers *buffers)
{
    return (int32_t *)(void *)buffers->values.data;
}

/* These return empty buffers for each form of column. */
column_buffers buffers_of(value_type type);
column_buffers buffers_of_lists(void);
column_buffers buffers_of_structs(void);

/* Frees the memory. The buffers keep their type, and can be used again. */
void buffers_free(column_buffers *buffers);

/* The functions below that return a bool return false if memory runs out, and then leave the
 * entries as they were. */

/* Makes room for `capacity` entries, and keeps the first `length`. */
ROWMILL_MUST_CHECK bool buffers_reserve(column_buffers *buffers, slab_allocator *memory,
                                        int64_t length, int64_t capacity);

/* Allocates a validity bitmap for `capacity` entries, unless there is one. */
ROWMILL_MUST_CHECK bool buffers_allow_nulls(column_buffers *buffers, slab_allocator *memory,
                                            int64_t capacity);

/* Makes the first `count` entries null. There must be room for them. */
ROWMILL_MUST_CHECK bool buffers_start_with_nulls(column_buffers *buffers, slab_allocator *memory,
                                                 int64_t count, int64_t capacity);

/* Writes the last entry of a string column. The column's text must stay within MAX_CHARS. If the
 * buffer must grow, `expected_chars` is a hint for its final size. */
ROWMILL_MUST_CHECK bool buffers_store_text(column_buffers *buffers, slab_allocator *memory,
                                           int64_t index, rowmill_text text, size_t expected_chars);

ROWMILL_MUST_CHECK bool buffers_copy(const column_buffers *buffers, slab_allocator *memory,
                                     int64_t length, column_buffers *copy);

/* Of the first `length` entries, keeps those at these rising indexes. The others must be null. */
void buffers_keep(column_buffers *buffers, int64_t length, const int32_t *kept, int64_t count);

typedef enum { CONVERTED, CONVERSION_LOSSY, CONVERSION_OUT_OF_MEMORY } conversion;

/* Converts `length` entries to another type. Text is parsed with the spelling `written`, and any
 * value can become a string. The buffers change only if the result is CONVERTED. */
conversion buffers_convert(column_buffers *buffers, slab_allocator *memory, int64_t length,
                           int64_t capacity, value_type type, const spelling *written);

/* Marks the entries from `from` up to, but not including, `to` as not null. */
void buffers_mark_valid(column_buffers *buffers, int64_t from, int64_t to);
int64_t buffers_count_nulls(const column_buffers *buffers, int64_t length);
size_t buffers_bytes_used(const column_buffers *buffers, int64_t length);

/* Returns an entry of a plain column, which must not be null. Its text may point into `spare`. */
rowmill_value buffers_value(const column_buffers *buffers, int64_t index,
                            char spare[PRINT_CAPACITY]);

HOT_INLINE bool buffers_is_valid(const column_buffers *buffers, int64_t index)
{
    return buffers->validity.data == NULL ||
           (buffers->validity.data[index >> 3] >> (index & 7) & 1);
}

/* Makes the last entry null. The buffers must have a validity bitmap. */
HOT_INLINE void buffers_store_null(column_buffers *buffers, int64_t index)
{
    assert(buffers->validity.data != NULL);
    ((uint8_t *)buffers->validity.data)[index >> 3] &= (uint8_t) ~(1U << (index & 7));
    if (buffers->has_offsets)
        buffers_offsets(buffers)[index + 1] = buffers_offsets(buffers)[index];
    else if (buffers->width > 0)
        memset(buffers->values.data + index * buffers->width, 0, sizeof(scalar));
}

/* Writes the last entry of a column of fixed width. */
HOT_INLINE void buffers_store_scalar(column_buffers *buffers, int64_t index, const scalar *value)
{
    assert(buffers->values.data != NULL);
    memcpy(buffers->values.data + index * buffers->width, value, sizeof *value);
}

HOT_INLINE rowmill_text buffers_text(const column_buffers *buffers, int64_t index)
{
    const int32_t *offset = buffers_offsets(buffers) + index;
    if (offset[0] == offset[1])
        return (rowmill_text){"", 0};
    return (rowmill_text){buffers->chars.data + offset[0], (size_t)(offset[1] - offset[0])};
}

/* Returns how many bytes of text, or how many list items, the first `length` entries hold. */
HOT_INLINE int32_t buffers_extent(const column_buffers *buffers, int64_t length)
{
    return length == 0 ? 0 : buffers_offsets(buffers)[length];
}

#endif
