#include "table/column/empty_structs.h"

#include "table/column/builder_state.h"

/* Whitespace between child elements is stored as text, but is not in the output. */
static bool holds_data(const column *member)
{
    return member->key.role != ROLE_TEXT || member->text_seen == SOME_TEXT;
}

/* Returns the bits of the eight rows from `8 * index` on in which the column is not null. */
static unsigned valid_rows(const column *field, int64_t index)
{
    const uint8_t *validity = (const uint8_t *)field->entries.validity.data;
    return validity != NULL ? validity[index] : UINT8_MAX;
}

static bool has_empty_row(const column *field, int64_t length)
{
    for (size_t i = 0; i < field->members.count; i++)
        if (holds_data(field->members.items[i]) &&
            field->members.items[i]->entries.validity.data == NULL)
            return false;
    for (int64_t index = 0; 8 * index < length; index++) {
        unsigned empty = valid_rows(field, index) & ((1U << MIN(length - 8 * index, 8)) - 1);
        for (size_t i = 0; empty != 0 && i < field->members.count; i++)
            if (holds_data(field->members.items[i]))
                empty &= ~valid_rows(field->members.items[i], index);
        if (empty != 0)
            return true;
    }
    return false;
}

static void note_members(rowmill_builder *builder, const column *parent)
{
    for (size_t i = 0; i < parent->members.count; i++) {
        column *field = parent->members.items[i];
        if (field->form != FORM_STRUCT || !field->resolved.kept)
            continue;
        if (!(field->kinds & KIND_EMPTY_STRUCT) && has_empty_row(field, builder->row->length)) {
            field->kinds |= KIND_EMPTY_STRUCT;
            builder->state->changes.any = true;
        }
        note_members(builder, field);
    }
}

void builder_note_empty_structs(rowmill_builder *builder)
{
    /* The nulls that stand for dropped values say nothing about the input. */
    if (!builder->state->is_broken && !builder->state->changes.dropped_values)
        note_members(builder, builder->row);
}
