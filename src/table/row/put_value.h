/* The fast path for values that come from a program, and not from a file's text. */
#ifndef TABLE_ROW_PUT_VALUE_H
#define TABLE_ROW_PUT_VALUE_H

#include "table/column/store_fast.h"

HOT_INLINE uint32_t load_half_word(const char *bytes)
{
    uint32_t half;
    memcpy(&half, bytes, sizeof half);
    return half;
}

/* Copies text that has no padding after it. Returns false if it is not all ASCII, and so may not be
 * UTF-8. */
HOT_INLINE bool copy_ascii(char *out, rowmill_text text)
{
    uint64_t bits = 0;
    if (text.size >= 8) {
        size_t last = text.size - 8;
        uint64_t first = load_word(text.data);
        bits = load_word(text.data + last);
        memcpy(out + last, &bits, 8);
        memcpy(out, &first, 8);
        bits |= first;
        for (size_t at = 8; UNLIKELY(at < last); at += 8) {
            uint64_t word = load_word(text.data + at);
            memcpy(out + at, &word, 8);
            bits |= word;
        }
        return (bits & EACH_BYTE(0x80)) == 0;
    }
    if (text.size >= 4) {
        uint32_t first = load_half_word(text.data);
        uint32_t last = load_half_word(text.data + text.size - 4);
        memcpy(out, &first, 4);
        memcpy(out + text.size - 4, &last, 4);
        return ((first | last) & (uint32_t)EACH_BYTE(0x80)) == 0;
    }
    for (size_t at = 0; at < text.size; at++)
        bits |= (uint8_t)(out[at] = text.data[at]);
    return bits < 0x80;
}

HOT_INLINE bool column_store_ascii(column *field, int64_t index, rowmill_text text)
{
    int32_t *offset = buffers_offsets(&field->entries) + index;
    size_t start = (size_t)offset[0];
    size_t end = start + text.size;
    if (UNLIKELY(end + COPY_SLACK > field->entries.chars.capacity))
        return false;
    offset[1] = (int32_t)end;
    return copy_ascii(field->entries.chars.data + start, text);
}

/* Writes the open entry, which is at `index`, if the value is within the column's bounds. */
HOT_INLINE bool column_store_value(column *field, int64_t index, const rowmill_value *value)
{
    if (UNLIKELY(value->kind != field->takes.kind))
        return false;
    if (value->kind == ROWMILL_TEXT)
        return column_store_ascii(field, index, value->as.text);
    return value_store_fast(&field->takes, value, field->entries.values.data, index,
                            field->entries.width);
}

/* Does the same for the member of a struct, and marks it as written. It fails if the field has
 * already been written. */
HOT_INLINE bool column_put_value_fast(column *field, int64_t index, const rowmill_value *value)
{
    if (UNLIKELY(column_is_written(field) || !column_store_value(field, index, value)))
        return false;
    *field->written_word |= field->written_bit;
    return true;
}

#endif
