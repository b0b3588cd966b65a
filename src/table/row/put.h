/* The table builder as built-in adapters see it. The common case of each call is inlined here.
 *
 * No call returns a status. A failure is kept until the row ends and is reported then, and every
 * call is safe in the meantime. A column pointer stays valid, and means the same field, for as long
 * as the builder lives, however the column is widened.
 *
 * Text that is put must stay valid until the row ends, and the COPY_SLACK bytes after it must be
 * readable. Chunks, builder_scratch and arenas all guarantee that. */
#ifndef TABLE_ROW_PUT_H
#define TABLE_ROW_PUT_H

#include "table/column/faults.h"
#include "table/column/fields.h"
#include "table/column/storage.h"
#include "table/column/store_fast.h"
#include "table/column/widen.h"
#include "table/row/put_slow.h"
#include "table/row/row_filter.h"

/* This is builder_put_text for a caller that has already branched on field->route. If `route` is a
 * constant, the compiler keeps only the code for that route. */
HOT_INLINE void builder_put_text_by(rowmill_builder *builder, column *field, put_route route,
                                    rowmill_text text, text_kind kind)
{
    if (route == ROUTE_SKIP)
        return;
    bool is_put = route == ROUTE_BUFFER
                      ? row_filter_buffer_fast(&builder->row_filter, field, text, kind)
                  : route == ROUTE_OTHER ? column_put_other_fast(field, text, kind)
                                         : column_put_fast(field, route, text, kind);
    if (UNLIKELY(!is_put))
        builder_put_text_slow(builder, field, text, kind);
}

/* Puts UTF-8 text into a field of the innermost open struct, or appends it as a list's item. If its
 * kind conflicts with the column's earlier values, column_wants_source becomes true and the input
 * is read again. */
HOT_INLINE void builder_put_text(rowmill_builder *builder, column *field, rowmill_text text,
                                 text_kind kind)
{
    put_route route = (put_route)field->route;
    if (route > ROUTE_TEXT) {
        if (route == ROUTE_CHECKED && LIKELY(!null_set_may_have(field->resolved.nulls, text)))
            route = (put_route)field->unlisted_route;
        if (route > ROUTE_TEXT) {
            builder_put_text_by(builder, field, route, text, kind);
            return;
        }
    }
    if (route == ROUTE_TEXT)
        builder_put_text_by(builder, field, ROUTE_TEXT, text, kind);
    else
        builder_put_text_by(builder, field, route, text, kind);
}

/* Lets an adapter decode straight into a string column. Returns where the text goes, and sets
 * `room` to how long it may be; COPY_SLACK more bytes are writable. Returns NULL if the field needs
 * builder_put_text instead. Nothing changes until builder_commit_text. */
HOT_INLINE char *builder_borrow_text(column *field, text_kind kind, size_t *room)
{
    return column_borrow_text(field, (put_route)field->route, kind, room);
}

/* Does the same for ROUTE_CHECKED too. The caller must then ask builder_may_commit_text. */
HOT_INLINE char *builder_borrow_unchecked_text(column *field, text_kind kind, size_t *room)
{
    uint8_t route = field->route == ROUTE_CHECKED ? field->unlisted_route : field->route;
    return column_borrow_text(field, (put_route)route, kind, room);
}

HOT_INLINE bool builder_may_commit_text(const column *field, rowmill_text text)
{
    return field->route != ROUTE_CHECKED || !null_set_has(field->resolved.nulls, text);
}

/* Completes the put, once `size` bytes have been written to the borrowed memory. */
HOT_INLINE void builder_commit_text(column *field, size_t size)
{
    int32_t *offset = buffers_offsets(&field->entries) + field->scope->length;
    offset[1] = offset[0] + (int32_t)size;
    *field->written_word |= field->written_bit;
}

/* Opens a struct or map. If column_wants_source is true, or has just become so, it opens nothing
 * and returns false. */
HOT_INLINE bool builder_open_struct(rowmill_builder *builder, column *field)
{
    if (LIKELY(field->route == ROUTE_STRUCT && !column_is_written(field))) {
        *field->written_word |= field->written_bit;
        return true;
    }
    return item_is_ready(field, ROUTE_STRUCT) ||
           builder_nest_slow(builder, field, EVENT_OPEN_STRUCT);
}

/* Puts a key into the innermost open struct, for which column_is_map must be true. Returns the
 * column for its value, which is the same every time, and must be put next. */
HOT_INLINE column *builder_put_key(rowmill_builder *builder, const column *map, rowmill_text key)
{
    if (UNLIKELY(builder_checks_text(builder)) && text_find_invalid_utf8(key) < key.size)
        return builder_misnamed_column(builder, map);
    column *const *members = column_follow_alias(map)->members.items;
    builder_put_text_slow(builder, members[1], key, TEXT_PLAIN);
    return members[0];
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

/* Opens a list and returns the column of its items, which is the same every time. If
 * column_wants_source is true, or has just become so, it opens nothing and returns NULL. Do not
 * open a list for a repeated ROLE_ELEMENT: just put the element again. */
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
    if (UNLIKELY(builder->row->length >= builder->row->capacity ||
                 builder->row_filter.watches_rows))
        builder_prepare_row(builder);
}

/* Commits an ordinary row. If it returns false, the row is still open and must be ended through
 * builder_filter_row. */
HOT_INLINE bool builder_commit_row_fast(rowmill_builder *builder)
{
    if (UNLIKELY(builder->needs_slow_path || builder->awaits_verdict))
        return false;
    builder_complete(builder, builder->row);
    /* Storing a null can run out of memory. */
    if (UNLIKELY(builder->needs_slow_path))
        return false;
    builder->row->length++;
    return true;
}

#endif
