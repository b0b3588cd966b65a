/* The fast path for values that come from a program, and not from a file's text. */
#ifndef TABLE_ROW_PUT_VALUE_H
#define TABLE_ROW_PUT_VALUE_H

#include "table/column/store_fast.h"

enum { SHORT_TEXT_BYTES = 16 };

HOT_INLINE uint32_t load_half_word(const char *bytes)
{
    uint32_t half;
    memcpy(&half, bytes, sizeof half);
    return half;
}

/* Copies short text that has no padding after it, as two pieces that may overlap. Returns
 * false for longer text, and for text that is not all ASCII and so may not be UTF-8. */
HOT_INLINE bool copy_short_ascii(char *out, rowmill_text text)
{
    if (text.size >= 8) {
        if (UNLIKELY(text.size > SHORT_TEXT_BYTES))
            return false;
        uint64_t first = load_word(text.data);
        uint64_t last = load_word(text.data + text.size - 8);
        memcpy(out, &first, 8);
        memcpy(out + text.size - 8, &last, 8);
        return LIKELY(((first | last) & EACH_BYTE(0x80)) == 0);
    }
    if (LIKELY(text.size >= 4)) {
        uint32_t first = load_half_word(text.data);
        uint32_t last = load_half_word(text.data + text.size - 4);
        memcpy(out, &first, 4);
        memcpy(out + text.size - 4, &last, 4);
        return LIKELY(((first | last) & (uint32_t)EACH_BYTE(0x80)) == 0);
    }
    for (size_t at = 0; at < text.size; at++)
        if ((out[at] = text.data[at]) & 0x80)
            return false;
    return true;
}

HOT_INLINE bool column_store_ascii(column *field, int64_t index, rowmill_text text)
{
    int32_t *offset = buffers_offsets(&field->entries) + index;
    size_t start = (uint32_t)offset[0];
    if (UNLIKELY(start + SHORT_TEXT_BYTES + COPY_SLACK > field->entries.chars.capacity))
        return false;
    offset[1] = (int32_t)(start + text.size);
    return copy_short_ascii(field->entries.chars.data + start, text);
}

/* Writes the open entry, which is at `index`, if the value is within the column's bounds. It must
 * be of the kind that the column takes. */
HOT_INLINE bool column_store_value(column *field, int64_t index, const rowmill_value *value)
{
    if (value->kind == ROWMILL_TEXT)
        return column_store_ascii(field, index, value->as.text);
    return value_store_fast(&field->takes, value, field->entries.values.data, index);
}

#endif
