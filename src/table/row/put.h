/* The builder's hot path, inlined into built-in adapters. builder.h has the rules. */
#ifndef TABLE_ROW_PUT_H
#define TABLE_ROW_PUT_H

#include "table/row/builder.h"

/* A field that is not put is null anyway: this is for a null that the source spells out. */
void builder_put_null(rowmill_builder *builder, column *field);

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

HOT_INLINE bool row_filter_buffer_fast(row_filter *self, column *field, rowmill_text text,
                                       text_kind kind)
{
    if (!self->is_buffering || self->events.count == self->events.capacity)
        return false;
    self->events.items[self->events.count++] = (row_event){field, text, EVENT_TEXT, (uint8_t)kind};
    return true;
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

/* For a caller that has already branched on field->route, and passes it as a constant. */
HOT_INLINE void builder_put_text_by(rowmill_builder *builder, column *field, put_route route,
                                    rowmill_text text, text_kind kind)
{
    if (route == ROUTE_SKIP)
        return;
    if (UNLIKELY(route == ROUTE_BUFFER
                     ? !row_filter_buffer_fast(&builder->row_filter, field, text, kind)
                     : !column_put_fast(field, route, text, kind)))
        builder_put_text_slow(builder, field, text, kind);
}

/* Puts valid text into a field of the innermost open struct, or appends it as a list's item. Text
 * of a kind that clashes with the column makes column_wants_source true, for the next reading. */
HOT_INLINE void builder_put_text(rowmill_builder *builder, column *field, rowmill_text text,
                                 text_kind kind)
{
    if (field->route == ROUTE_TEXT)
        builder_put_text_by(builder, field, ROUTE_TEXT, text, kind);
    else
        builder_put_text_by(builder, field, (put_route)field->route, text, kind);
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

/* To decode straight into a text column: where the text goes, and in `room` how long it may be,
 * with COPY_SLACK more bytes writable. NULL if the field needs builder_put_text. Nothing changes
 * until builder_commit_text. */
HOT_INLINE char *builder_borrow_text(column *field, text_kind kind, size_t *room)
{
    return column_borrow_text(field, (put_route)field->route, kind, room);
}

HOT_INLINE void builder_commit_text(column *field, size_t size)
{
    int32_t *offset = buffers_offsets(&field->entries) + field->scope->length;
    offset[1] = offset[0] + (int32_t)size;
    *field->written_word |= field->written_bit;
}

/* Null-fills what a struct or the row lacks, and clears its dirty mask. */
HOT_INLINE void builder_complete(rowmill_builder *builder, column *parent)
{
    if (parent->written_words == 1 && parent->written[0] == UINT64_MAX)
        parent->written[0] = parent->spare_bits;
    else
        builder_fill_missing(builder, parent);
}

/* False, with nothing opened, if column_wants_source is or has now become true. */
HOT_INLINE bool builder_open_struct(rowmill_builder *builder, column *field)
{
    if (LIKELY(field->route == ROUTE_STRUCT && !column_is_written(field))) {
        *field->written_word |= field->written_bit;
        return true;
    }
    return item_is_ready(field, ROUTE_STRUCT) ||
           builder_nest_slow(builder, field, EVENT_OPEN_STRUCT);
}

HOT_INLINE void builder_close_struct(rowmill_builder *builder, column *field)
{
    bool is_item = item_is_ready(field, ROUTE_STRUCT);
    if (UNLIKELY(field->route != ROUTE_STRUCT && !is_item)) {
        builder_nest_slow(builder, field, EVENT_CLOSE_STRUCT);
        return;
    }
    builder_complete(builder, field);
    if (is_item)
        list_count_item(field->scope);
}

/* Returns the column of the items, which is the same every time. NULL, with nothing opened, if
 * column_wants_source is or has now become true. A repeated ROLE_ELEMENT needs no list opened. */
HOT_INLINE column *builder_open_list(rowmill_builder *builder, column *field)
{
    if (LIKELY(field->route == ROUTE_LIST && !column_is_written(field)))
        *field->written_word |= field->written_bit;
    else if (!item_is_ready(field, ROUTE_LIST))
        return builder_open_list_slow(builder, field);
    list_mark_end(field);
    return field->members.items[0];
}

HOT_INLINE void builder_close_list(rowmill_builder *builder, column *field)
{
    if (item_is_ready(field, ROUTE_LIST))
        list_count_item(field->scope);
    else if (UNLIKELY(field->route != ROUTE_LIST))
        builder_nest_slow(builder, field, EVENT_CLOSE_LIST);
}

HOT_INLINE void builder_begin_row(rowmill_builder *builder)
{
    if (UNLIKELY(builder->row->length >= builder->row->capacity || builder->row_filter.is_on))
        builder_prepare_row(builder);
}

/* Ends a row unless it needs care. */
HOT_INLINE bool builder_commit_row_fast(rowmill_builder *builder)
{
    if (UNLIKELY(builder->needs_care))
        return false;
    builder_complete(builder, builder->row);
    if (UNLIKELY(builder->needs_care))
        return false;
    builder->row->length++;
    return true;
}

#endif
