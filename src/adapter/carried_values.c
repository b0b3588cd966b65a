#include "adapter/carried_values.h"

#include <assert.h>
#include <stdlib.h>

#include "base/escapes.h"
#include "rowmill/adapter.h"
#include "table/column/faults.h"

/* In a saved set, each value is this header followed by its name and its text. */
typedef struct {
    uint64_t name_size;
    uint64_t text_size;
    uint32_t level;
    uint32_t kind;
} saved_header;

static rowmill_text name_of(const carried_value *value)
{
    return (rowmill_text){value->bytes.data, value->name_size};
}

static rowmill_text text_of_value(const carried_value *value)
{
    return (rowmill_text){value->bytes.data + value->name_size,
                          value->bytes.size - value->name_size};
}

static int compare(const carried_value *value, uint32_t level, rowmill_text name)
{
    if (value->level != level)
        return value->level < level ? -1 : 1;
    if (value->name_size != name.size)
        return value->name_size < name.size ? -1 : 1;
    return name.size == 0 ? 0 : memcmp(value->bytes.data, name.data, name.size);
}

/* Moves one entry and shifts those in between, so that no entry's buffer is lost. */
static void move_entry(carried_values *carried, size_t from, size_t to)
{
    assert(from < carried->entries.count && to < carried->entries.count);
    carried_value *items = carried->entries.items;
    carried_value moved = items[from];
    if (from > to)
        memmove(items + to + 1, items + to, (from - to) * sizeof moved);
    else
        memmove(items + from, items + from + 1, (to - from) * sizeof moved);
    items[to] = moved;
}

column *carried_find_field(rowmill_builder *builder, rowmill_text name, bool is_element)
{
    const field_key key = is_element ? (field_key){name, ROLE_ELEMENT, CARRIED_SPACE, TEXT("")}
                                     : (field_key){.name = name, .role = ROLE_CARRIED};
    column *field = builder_find_field(builder, builder->row, &key);
    builder_keep_columns(builder);
    return field;
}

bool carried_set(carried_values *carried, rowmill_builder *builder, uint32_t level,
                 rowmill_text name, rowmill_text text, text_kind kind)
{
    size_t at = carried->count;
    while (at > 0 && compare(&carried->entries.items[at - 1], level, name) >= 0)
        at--;
    bool is_new = at == carried->count || compare(&carried->entries.items[at], level, name) != 0;
    if (is_new && carried->count == carried->entries.count &&
        !ARRAY_PUSH(&carried->entries, (carried_value){0}))
        return false;

    carried_value *value = &carried->entries.items[is_new ? carried->count : at];
    value->bytes.size = value->name_size = 0;
    if (!buffer_reserve(&value->bytes, name.size + text.size + ROWMILL_PADDING + 1) ||
        !buffer_append(&value->bytes, name.data, name.size) ||
        !buffer_append(&value->bytes, text.data, text.size))
        return false;
    memset(value->bytes.data + value->bytes.size, 0, ROWMILL_PADDING);
    value->level = level;
    value->kind = (uint8_t)kind;
    value->name_size = name.size;
    value->field = carried_find_field(builder, name, carried->are_elements);
    if (is_new)
        move_entry(carried, carried->count++, at);
    return true;
}

void carried_drop_from(carried_values *carried, uint32_t level)
{
    while (carried->count > 0 && carried->entries.items[carried->count - 1].level >= level)
        carried->count--;
}

uint32_t carried_remove(carried_values *carried, rowmill_text name)
{
    uint32_t level = UINT32_MAX;
    for (size_t i = carried->count; i-- > 0;) {
        if (text_equals(name_of(&carried->entries.items[i]), name)) {
            level = carried->entries.items[i].level;
            move_entry(carried, i, --carried->count);
        }
    }
    return level;
}

bool carried_differs_below(const carried_values *carried, uint32_t level, rowmill_text name,
                           rowmill_text text)
{
    for (size_t i = 0; i < carried->count && carried->entries.items[i].level < level; i++) {
        const carried_value *value = &carried->entries.items[i];
        if (text_equals(name_of(value), name) && !text_equals(text_of_value(value), text))
            return true;
    }
    return false;
}

rowmill_text carried_quote(rowmill_builder *builder, rowmill_text string)
{
    char *out = builder_scratch(builder, (string.size + 2) * MAX_ESCAPE_SIZE);
    return out != NULL ? escapes_quote(string, out) : string;
}

static bool needs_quotes(const carried_value *value)
{
    return value->kind == TEXT_STRING && column_wants_source(value->field);
}

void carried_put(const carried_values *carried, rowmill_builder *builder)
{
    for (size_t i = 0; i < carried->count; i++) {
        const carried_value *value = &carried->entries.items[i];
        if (UNLIKELY(needs_quotes(value))) {
            carried_put_text(builder, value->field, carried_quote(builder, text_of_value(value)),
                             TEXT_SOURCE);
            continue;
        }
        if (LIKELY(value->kind != CARRIED_STRUCT)) {
            carried_put_text(builder, value->field, text_of_value(value), (text_kind)value->kind);
            continue;
        }
        if (!value->field->shared)
            value->field->writer_text = text_of_value(value);
        carried->structs.put(carried->structs.parser, value->field, text_of_value(value));
    }
}

bool carried_skim(const carried_values *carried, rowmill_builder *builder)
{
    for (size_t i = 0; i < carried->count; i++) {
        const carried_value *value = &carried->entries.items[i];
        if (needs_quotes(value) ||
            !builder_skim_text(builder, value->field, text_of_value(value), (text_kind)value->kind))
            return false;
    }
    return true;
}

bool carried_save(const carried_values *carried, byte_buffer *saved)
{
    for (size_t i = 0; i < carried->count; i++) {
        const carried_value *value = &carried->entries.items[i];
        saved_header header = {value->name_size, text_of_value(value).size, value->level,
                               value->kind};
        if (!buffer_append(saved, &header, sizeof header) ||
            !buffer_append(saved, value->bytes.data, value->bytes.size))
            return false;
    }
    return true;
}

bool carried_load(carried_values *carried, rowmill_builder *builder, rowmill_text saved)
{
    carried->count = 0;
    saved_header header;
    while (text_take(&saved, &header, sizeof header) && header.name_size <= saved.size &&
           header.text_size <= saved.size - header.name_size) {
        rowmill_text name = text_take_text(&saved, header.name_size);
        rowmill_text text = text_take_text(&saved, header.text_size);
        if (!carried_set(carried, builder, header.level, name, text, (text_kind)header.kind))
            return false;
    }
    return true;
}

void carried_free(carried_values *carried)
{
    for (size_t i = 0; i < carried->entries.count; i++)
        buffer_free(&carried->entries.items[i].bytes);
    free(carried->entries.items);
    *carried = (carried_values){0};
}
