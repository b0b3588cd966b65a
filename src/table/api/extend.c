/* Appends the rows of one builder to another. Each value is put again in the usual way, so columns
 * are matched and widened exactly as if the rows had been put there in the first place. */
#include "rowmill/builder.h"

#include "table/api/map_slots.h"
#include "table/row/put.h"
#include "table/schema/snapshot.h"

static void copy_entry(rowmill_builder *builder, column *field, const column *from, int64_t index);

/* Puts a struct's member or a map's key into `parent`, which may be either. */
static column *find_member(rowmill_builder *builder, column *parent, rowmill_text name)
{
    if (!column_is_map(parent))
        return builder_find_field(builder, parent,
                                  &(field_key){.name = name, .role = ROLE_RESOLVED});
    return builder_put_key_copy(builder, parent, name);
}

static void copy_members(rowmill_builder *builder, column *parent, const column *from,
                         int64_t index)
{
    for (size_t i = 0; i < from->fields.count; i++) {
        const column *member = from->fields.items[i];
        if (column_is_in_output(member) &&
            (!column_is_map(parent) || buffers_is_valid(&member->entries, index)))
            copy_entry(builder, find_member(builder, parent, member->resolved.name), member, index);
    }
    if (!from->is_map)
        return;
    const int32_t *offset = buffers_offsets(&from->entries) + index;
    for (int64_t at = offset[0]; at < offset[1]; at++) {
        rowmill_text key = buffers_text(&from->members.items[1]->entries, at);
        copy_entry(builder, find_member(builder, parent, key), from->members.items[0], at);
    }
}

static void copy_plain(rowmill_builder *builder, column *field, const column *from, int64_t index)
{
    char *spare = builder_scratch(builder, PRINT_CAPACITY);
    if (spare == NULL)
        return;
    rowmill_value value = buffers_value(&from->entries, index, spare);
    if (value.kind != ROWMILL_TEXT) {
        builder_put_value(builder, field, &value);
        return;
    }
    /* A put reads past the end of its text, and an empty text has no padding of its own. */
    rowmill_text text = value.as.text.size > 0 ? value.as.text : (rowmill_text){spare, 0};
    if (column_is_binary(from) && column_is_wanted(field) &&
        text_find_invalid_utf8(text) < text.size && builder_refuse_bytes(builder, field, text))
        return;
    builder_put_text(builder, field, text, TEXT_PLAIN);
}

static void copy_entry(rowmill_builder *builder, column *field, const column *from, int64_t index)
{
    column *item = NULL;
    if (!buffers_is_valid(&from->entries, index)) {
        if (!column_follow_alias(field)->parent->repeats)
            builder_put_null(builder, field);
    } else if (from->form != FORM_STRUCT && from->form != FORM_LIST) {
        copy_plain(builder, field, from, index);
    } else if ((from->form == FORM_STRUCT || from->is_map) && builder_open_struct(builder, field)) {
        copy_members(builder, field, from, index);
        builder_close_struct(builder, field);
    } else if (from->form == FORM_LIST && !from->is_map &&
               (item = field->parent->repeats ? field : builder_open_list(builder, field)) !=
                   NULL) {
        const int32_t *offset = buffers_offsets(&from->entries) + index;
        for (int64_t at = offset[0]; at < offset[1]; at++)
            copy_entry(builder, item, from->members.items[0], at);
        if (item != field)
            builder_close_list(builder, field);
    } else {
        builder_add_fault(builder, field, ROWMILL_SCHEMA_ERROR, NULL,
                          "the two builders nest it differently (rename or drop one of them)");
    }
}

rowmill_status rowmill_builder_extend(rowmill_builder *builder, const rowmill_builder *other,
                                      rowmill_error *error)
{
    if (builder == other)
        return rowmill_error_set(error, ROWMILL_MISUSE, "a builder cannot extend itself");
    rowmill_builder_abort_row(builder);
    for (int64_t index = 0; index < other->row->length; index++) {
        rowmill_status status = rowmill_builder_begin_row(builder);
        if (status != ROWMILL_OK)
            return rowmill_error_set(error, status, "the builder cannot take another row");
        copy_members(builder, builder->row, other->row, index);
        status = rowmill_builder_end_row(builder, error);
        if (status != ROWMILL_OK)
            return status;
    }
    return ROWMILL_OK;
}
