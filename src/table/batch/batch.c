#include "table/batch/batch.h"

#include <assert.h>
#include <stdlib.h>

#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/name_index.h"
#include "table/column/storage.h"

typedef struct {
    rowmill_builder *builder;
    batch *taken;
    bool copies; /* So few rows that the buffers are better kept for the next batch. */
} taking;

static void pack_bools(batch_column *taken)
{
    if (taken->form != FORM_PLAIN || taken->entries.type.id != TYPE_BOOL)
        return;
    char *bytes = taken->entries.values.data;
    /* The multiplication gathers the lowest bit of each byte into the top byte. */
    for (int64_t at = 0; at < taken->length; at += 8) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, (size_t)MIN(8, taken->length - at));
        bytes[at / 8] = (char)(word * 0x0102040810204080U >> 56);
    }
}

void builder_note_sizes(rowmill_builder *builder, int64_t input_bytes)
{
    for (size_t slot = 0; input_bytes > 0 && slot < builder->state->slots.count; slot++) {
        column *field = builder->state->slots.items[slot];
        field->entry_density = (float)field->length / (float)input_bytes;
        if (field->entries.chars.data != NULL)
            field->char_density =
                (float)buffers_extent(&field->entries, field->scope->length) / (float)input_bytes;
    }
}

static bool take_column(const taking *take, column *field, int64_t length, batch_column *taken);

static bool take_members(const taking *take, column **members, size_t count, int64_t length,
                         batch_column *parent)
{
    parent->members = arena_allocate(&take->taken->memory, count * sizeof(batch_column));
    if (parent->members == NULL)
        return false;
    for (size_t i = 0; i < count; i++) {
        parent->members[parent->member_count++] = (batch_column){0};
        if (!take_column(take, members[i], length, &parent->members[i]))
            return false;
    }
    return true;
}

static bool take_column(const taking *take, column *field, int64_t length, batch_column *taken)
{
    slab_allocator *memory = take->builder->state->settings.memory;
    *taken = (batch_column){.name = arena_copy(&take->taken->memory, field->resolved.name),
                            .form = (column_form)field->form,
                            .kinds = field->kinds,
                            .repeats = field->repeats,
                            .mixed = field->mixed,
                            .seen = field->seen,
                            .length = length,
                            .null_count = buffers_count_nulls(&field->entries, length)};
    if (take->copies) {
        if (!buffers_copy(&field->entries, memory, length, &taken->entries))
            return false;
        block_free(&field->entries.validity);
    } else {
        taken->entries = field->entries;
        field->entries.values = field->entries.chars = field->entries.validity = (block){0};
    }
    pack_bools(taken);
    bool is_text = field->form == FORM_SOURCE ||
                   (field->form == FORM_PLAIN && field->entries.type.id == TYPE_STRING);
    if (is_text && column_is_dictionary(field) && !batch_column_encode_dictionary(taken, memory))
        return false;

    int64_t inner_length = field->form == FORM_LIST ? field->length : length;
    field->length = 0;
    field->capacity = take->copies ? field->capacity : 0;
    return taken->name.data != NULL &&
           take_members(take, field->members.items, field->members.count, inner_length, taken);
}

batch *builder_take_rows(rowmill_builder *builder, int64_t input_bytes, column *only)
{
    assert(builder_is_sound(builder));
    struct builder_state *state = builder->state;
    column *row = builder->row;
    taking take = {builder, calloc(1, sizeof(batch)),
                   state->settings.reads_input && row->length <= row->capacity / 4};
    if (take.taken == NULL)
        return NULL;
    /* A scrap of input says little about the next batch. */
    if (only == NULL && (input_bytes >= 64 * KIB || !state->settings.reads_input))
        builder_note_sizes(builder, input_bytes);
    take.taken->rows =
        (batch_column){.form = FORM_STRUCT, .kinds = KIND_STRUCT, .length = row->length};
    if (!take_members(&take, only != NULL ? &only : row->members.items,
                      only != NULL ? 1 : row->members.count, row->length, &take.taken->rows)) {
        state->is_broken = true;
        builder_run_out_of_memory(builder);
        batch_free(take.taken);
        return NULL;
    }
    if (only == NULL) {
        state->rows_gone += row->length;
        row->length = 0;
        state->is_full = builder->needs_care = false;
        if (!take.copies)
            row->capacity = state->bytes_reserved = 0;
    }
    return take.taken;
}

static void batch_column_free(batch_column *freed)
{
    buffers_free(&freed->entries);
    buffers_free(&freed->dictionary);
    for (size_t i = 0; i < freed->member_count; i++)
        batch_column_free(&freed->members[i]);
}

void batch_free(batch *rows)
{
    if (rows == NULL)
        return;
    batch_column_free(&rows->rows);
    arena_free(&rows->memory);
    free(rows);
}

static conversion cast_values(batch_column *values, const column *field, slab_allocator *memory)
{
    value_type from = values->entries.type;
    value_type to = field->entries.type;
    if (values->is_dictionary || !field->is_inferred)
        return values->is_dictionary || type_equals(from, to) ? CONVERTED : CONVERSION_LOSSY;
    bool is_known = memcmp(&values->seen, &field->seen, sizeof field->seen) == 0;
    if (from.id != TYPE_STRING && !is_known &&
        (to.id == TYPE_STRING || !evidence_keeps_values(&values->seen, &field->seen)))
        return CONVERSION_LOSSY;
    if (type_equals(from, to))
        return CONVERTED;
    conversion result = buffers_convert(&values->entries, memory, values->length, values->length,
                                        to, &field->written_as);
    if (result == CONVERTED) {
        values->seen = field->seen;
        values->null_count = buffers_count_nulls(&values->entries, values->length);
        pack_bools(values);
    }
    return result;
}

static conversion cast(batch *rows, batch_column *values, const column *field,
                       const rowmill_builder *schema)
{
    /* A null that was spelled out would be an item of a repeated element's list. */
    if (values->kinds == 0 || (values->kinds == KIND_NULL && !field->repeats))
        return CONVERTED;
    if (values->form != field->form || values->mixed != field->mixed)
        return CONVERSION_LOSSY;
    rows->by_slot[field->slot] = values;
    if (field->form == FORM_PLAIN)
        return cast_values(values, field, schema->state->settings.memory);
    if (field->form == FORM_LIST)
        return cast(rows, &values->members[0], field->members.items[0], schema);
    for (size_t i = 0; i < values->member_count; i++) {
        const column *member = builder_find_member(schema, field, values->members[i].name);
        if (member == NULL)
            continue;
        conversion result = cast(rows, &values->members[i],
                                 member->parent->repeats ? member->parent : member, schema);
        if (result != CONVERTED)
            return result;
    }
    return CONVERTED;
}

conversion batch_cast(batch *rows, const rowmill_builder *schema)
{
    size_t size = schema->state->slots.count * sizeof(const batch_column *);
    rows->by_slot = arena_allocate(&rows->memory, size);
    if (rows->by_slot == NULL)
        return CONVERSION_OUT_OF_MEMORY;
    memset(rows->by_slot, 0, size);
    return cast(rows, &rows->rows, schema->row, schema);
}
