/* The fast paths that write one column. They handle a value that fits the column's current type
 * and buffers. For any other they change nothing and fail, and the caller takes the general path.
 */
#ifndef TABLE_COLUMN_STORE_FAST_H
#define TABLE_COLUMN_STORE_FAST_H

#include "table/column/column.h"

HOT_INLINE bool column_is_written(const column *field)
{
    return (*field->written_word & field->written_bit) != 0;
}

/* Text of another kind than before may change what the column is. */
HOT_INLINE bool column_knows_kind(const column *field, text_kind kind)
{
    return kind == TEXT_PLAIN || (field->kinds & kind) != 0;
}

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

/* False for a route that has no quick reader. */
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

/* Stores the open entry, if `route` can do so without learning anything. */
HOT_INLINE bool column_store_fast(column *field, put_route route, rowmill_text text)
{
    if (route == ROUTE_TEXT)
        return column_store_text(field, text);
    return store_fixed_fast(field->entries.values.data, field->scope->length, route, field->bounds,
                            text);
}

/* Puts the field for the first time in its row, if `route` can do so without learning anything. */
HOT_INLINE bool column_put_fast(column *field, put_route route, rowmill_text text, text_kind kind)
{
    /* Read before the store, which the compiler must assume to change anything. */
    uint64_t *word = field->written_word;
    uint64_t bit = field->written_bit;
    if (UNLIKELY((*word & bit) != 0 || !column_knows_kind(field, kind) ||
                 !column_store_fast(field, route, text)))
        return false;
    *word |= bit;
    return true;
}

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

/* Whether a list's item of this direct route can be added without the general path. */
HOT_INLINE bool item_is_ready(const column *item, put_route route)
{
    return item->route == ROUTE_ITEM && item->direct_route == route &&
           item->scope->length < item->scope->capacity;
}

/* Ends the open entry of a list at the items that it has so far. */
HOT_INLINE void list_mark_end(column *list)
{
    buffers_offsets(&list->entries)[list->scope->length + 1] = (int32_t)list->length;
}

HOT_INLINE void list_count_item(column *list)
{
    /* The list of a repeated element is never opened, so each item says that it is there. */
    *list->written_word |= list->written_bit;
    list->length++;
    list_mark_end(list);
}

#endif
