/* The fast paths that write one column. They handle a value that fits the column's current type and
 * buffers. For any other value they fail, and the caller takes the slow path. */
#ifndef TABLE_COLUMN_STORE_FAST_H
#define TABLE_COLUMN_STORE_FAST_H

#include <assert.h>

#include "table/column/column.h"

HOT_INLINE bool column_is_written(const column *field)
{
    return (*field->written_word & field->written_bit) != 0;
}

/* Whether the column has had text of this kind before. The first text of another kind may change
 * the column's form, so it must take the slow path. */
HOT_INLINE bool column_knows_kind(const column *field, text_kind kind)
{
    return kind == TEXT_PLAIN || (field->kinds & kind) != 0;
}

/* Copies in blocks of a fixed size, which is faster than an exact copy for short text. It may read
 * and write up to COPY_SLACK bytes past the end. */
HOT_INLINE void copy_with_slack(char *out, rowmill_text text)
{
    memcpy(out, text.data, 32);
    if (UNLIKELY(text.size > 32)) {
        for (size_t at = 32; at < text.size; at += 64)
            memcpy(out + at, text.data + at, 64);
    }
}

HOT_INLINE bool column_store_text(column *field, rowmill_text text)
{
    int32_t *offset = buffers_offsets(&field->entries) + field->scope->length;
    size_t start = (size_t)offset[0];
    if (UNLIKELY(start + text.size + COPY_SLACK > field->entries.chars.capacity))
        return false;
    offset[1] = (int32_t)(start + text.size);
    copy_with_slack(field->entries.chars.data + start, text);
    return true;
}

/* Parses the text into values[index]. Returns false if the text does not fit, or the route has no
 * fast parser. */
HOT_INLINE bool store_fixed_fast(void *values, int64_t index, put_route route, fast_bounds bounds,
                                 rowmill_text text)
{
    switch (route) {
    case ROUTE_INT64:
        return parse_fast_int64(text, bounds, (int64_t *)values + index);
    case ROUTE_FLOAT64:
        return parse_fast_float64(text, bounds, (double *)values + index);
    case ROUTE_TIMESTAMP:
        return parse_fast_timestamp(text, bounds, (int64_t *)values + index);
    case ROUTE_DATE:
        return parse_fast_date(text, (int32_t *)values + index);
    case ROUTE_BOOL:
        return parse_fast_bool(text, (bool *)values + index);
    default:
        return false;
    }
}

/* Writes the open entry, if the text fits the column's current type. */
HOT_INLINE bool column_store_fast(column *field, put_route route, rowmill_text text)
{
    if (route == ROUTE_TEXT)
        return column_store_text(field, text);
    return store_fixed_fast(field->entries.values.data, field->scope->length, route, field->bounds,
                            text);
}

/* Does the same and marks the field as written. It fails if the field has already been written. */
HOT_INLINE bool column_put_fast(column *field, put_route route, rowmill_text text, text_kind kind)
{
    /* These are read first, because the compiler must assume that the store could change them. */
    uint64_t *word = field->written_word;
    uint64_t bit = field->written_bit;
    if (UNLIKELY((*word & bit) != 0 || !column_knows_kind(field, kind) ||
                 !column_store_fast(field, route, text)))
        return false;
    *word |= bit;
    return true;
}

/* Does the same for ROUTE_OTHER. */
HOT_INLINE bool column_put_other_fast(column *field, rowmill_text text, text_kind kind)
{
    if (UNLIKELY(kind == TEXT_SOURCE || column_is_written(field) ||
                 !column_knows_kind(field, kind) ||
                 !field->other.store_usual(&field->other, text, field->entries.values.data,
                                           field->scope->length)))
        return false;
    *field->written_word |= field->written_bit;
    return true;
}

/* This is builder_borrow_text for a given route. */
HOT_INLINE char *column_borrow_text(column *field, put_route route, text_kind kind, size_t *room)
{
    if (route != ROUTE_TEXT || column_is_written(field) || !column_knows_kind(field, kind))
        return NULL;
    size_t start = (size_t)buffers_offsets(&field->entries)[field->scope->length];
    if (start + COPY_SLACK > field->entries.chars.capacity)
        return NULL;
    *room = field->entries.chars.capacity - COPY_SLACK - start;
    return field->entries.chars.data + start;
}

/* Whether the column is the item of a list, has this direct route and has room for one more
 * entry. */
HOT_INLINE bool item_is_ready(const column *item, put_route route)
{
    return item->route == ROUTE_ITEM && item->direct_route == route &&
           item->scope->length < item->scope->capacity;
}

/* Sets the end offset of the list's open entry to cover the items that it has so far. */
HOT_INLINE void list_mark_end(column *list)
{
    assert(list->form == FORM_LIST);
    buffers_offsets(&list->entries)[list->scope->length + 1] = (int32_t)list->length;
}

/* Adds the item that has just been written to the list's open entry. */
HOT_INLINE void list_count_item(column *list)
{
    /* An adapter never opens the list around a repeated element, so each item marks it as
     * written. */
    *list->written_word |= list->written_bit;
    list->length++;
    list_mark_end(list);
}

#endif
