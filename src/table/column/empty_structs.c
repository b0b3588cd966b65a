#include "table/column/empty_structs.h"

#include <stdlib.h>

#include "table/column/builder_state.h"
#include "table/column/sparse.h"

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

/* Sets the bits of the struct's entries in which a sparse member is not null. */
static void mark_sparse_members(const column *field, uint8_t *bits)
{
    for (size_t i = 0; i < field->members.count; i++) {
        const column *member = field->members.items[i];
        if (!member->is_sparse || !holds_data(member))
            continue;
        for (int64_t entry = 0; entry < member->scope->length; entry++) {
            int64_t index = column_index_at(field, column_position(member, entry));
            bits[index / 8] |= (uint8_t)(buffers_is_valid(&member->entries, entry) << index % 8);
        }
    }
}

/* `sparse_rows` is NULL if the struct has no sparse member. */
static bool has_empty_row(const column *field, const uint8_t *sparse_rows)
{
    int64_t length = field->scope->length;
    for (size_t i = 0; i < field->members.count; i++) {
        const column *member = field->members.items[i];
        if (holds_data(member) && !member->is_sparse && member->entries.validity.data == NULL)
            return false;
    }
    for (int64_t index = 0; 8 * index < length; index++) {
        unsigned empty = valid_rows(field, index) & ((1U << MIN(length - 8 * index, 8)) - 1);
        if (sparse_rows != NULL)
            empty &= ~(unsigned)sparse_rows[index];
        for (size_t i = 0; empty != 0 && i < field->members.count; i++)
            if (holds_data(field->members.items[i]) && !field->members.items[i]->is_sparse)
                empty &= ~valid_rows(field->members.items[i], index);
        if (empty != 0)
            return true;
    }
    return false;
}

static void note_struct(rowmill_builder *builder, column *field)
{
    uint8_t *sparse_rows = NULL;
    if (field->sparse_count > 0) {
        sparse_rows = calloc((size_t)field->scope->length / 8 + 1, 1);
        if (sparse_rows == NULL) {
            builder->state->is_broken = true;
            return;
        }
        mark_sparse_members(field, sparse_rows);
    }
    if (has_empty_row(field, sparse_rows)) {
        field->kinds |= KIND_EMPTY_STRUCT;
        builder->state->changes.any = true;
    }
    free(sparse_rows);
}

static void note_members(rowmill_builder *builder, const column *parent)
{
    for (size_t i = 0; i < parent->members.count; i++) {
        column *field = parent->members.items[i];
        if (field->form != FORM_STRUCT || !field->resolved.kept)
            continue;
        if (!(field->kinds & KIND_EMPTY_STRUCT))
            note_struct(builder, field);
        note_members(builder, field);
    }
}

void builder_note_empty_structs(rowmill_builder *builder)
{
    /* The nulls that stand for dropped values say nothing about the input. */
    if (!builder->state->is_broken && !builder->state->changes.dropped_values)
        note_members(builder, builder->row);
}
