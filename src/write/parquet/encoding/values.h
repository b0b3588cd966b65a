/* The values of a column without its nulls, in one of two forms whatever their type. */
#ifndef WRITE_PARQUET_ENCODING_VALUES_H
#define WRITE_PARQUET_ENCODING_VALUES_H

#include "base/buffer.h"

/* The numbers are those of Type in parquet.thrift. */
typedef enum {
    PHYSICAL_BOOLEAN = 0,
    PHYSICAL_INT32 = 1,
    PHYSICAL_INT64 = 2,
    PHYSICAL_FLOAT = 4,
    PHYSICAL_DOUBLE = 5,
    PHYSICAL_BYTE_ARRAY = 6,
    PHYSICAL_FIXED_BYTES = 7 /* Always a decimal of DECIMAL_SIZE bytes, highest first. */
} physical_type;

/* From the start of any text, TEXT_PADDING bytes can be read, however short it is. */
enum { DECIMAL_SIZE = 16, TEXT_PADDING = 64 };

/* Values of up to eight bytes are words. A narrower one is extended by its sign bit, unless it is
 * an unsigned integer. The other types are texts. */
typedef struct {
    physical_type type;
    size_t count;
    union {
        const uint64_t *words;
        const rowmill_text *texts;
    };
} value_list;

/* Memory for a value_list. A zeroed struct is empty. */
typedef struct {
    ARRAY_OF(uint64_t) words;
    ARRAY_OF(rowmill_text) texts;
} value_buffer;

/* Makes room for `count` items in all, and one more, so that `items` is never NULL. */
#define ARRAY_MAKE_ROOM(array, wanted) ((array)->count = 0, ARRAY_RESERVE(array, (wanted) + 1))

static inline bool is_text_type(physical_type type)
{
    return type >= PHYSICAL_BYTE_ARRAY;
}

/* The bytes of a plain value; for a byte array, of its length. A boolean counts as one. */
static inline size_t physical_width(physical_type type)
{
    if (type == PHYSICAL_BOOLEAN || type == PHYSICAL_FIXED_BYTES)
        return type == PHYSICAL_BOOLEAN ? 1 : DECIMAL_SIZE;
    return type == PHYSICAL_INT64 || type == PHYSICAL_DOUBLE ? 8 : 4;
}

static inline value_list values_slice(value_list values, size_t first, size_t count)
{
    if (is_text_type(values.type))
        values.texts += first;
    else
        values.words += first;
    values.count = count;
    return values;
}

/* Points `values` at room for `count` of them, which the caller then fills through `buffer`. */
static inline bool value_buffer_prepare(value_buffer *buffer, physical_type type, size_t count,
                                        value_list *values)
{
    bool is_text = is_text_type(type);
    if (is_text ? !ARRAY_MAKE_ROOM(&buffer->texts, count) : !ARRAY_MAKE_ROOM(&buffer->words, count))
        return false;
    *values = (value_list){.type = type, .count = count, .words = buffer->words.items};
    if (is_text)
        values->texts = buffer->texts.items;
    return true;
}

static inline void decimal_store(char *out, __int128_t value)
{
    uint64_t halves[2] = {__builtin_bswap64((uint64_t)(value >> 64)),
                          __builtin_bswap64((uint64_t)value)};
    memcpy(out, halves, sizeof halves);
}

static inline __int128_t decimal_load(const char *bytes)
{
    return (__int128_t)((__uint128_t)__builtin_bswap64(load_word(bytes)) << 64 |
                        __builtin_bswap64(load_word(bytes + 8)));
}

#endif
