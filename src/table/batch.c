#include "table/batch.h"

#include <assert.h>
#include <stdlib.h>

#include "table/internal.h"

typedef struct {
    rowmill_builder *builder;
    batch *taken;
    bool copies; /* So few rows that the buffers are better kept for the next batch. */
} taking;

static void pack_bools(series *taken)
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
                (float)vector_extent(&field->entries, field->scope->length) / (float)input_bytes;
    }
}

static bool take_series(const taking *take, column *field, int64_t length, series *taken);

static bool take_members(const taking *take, column **members, size_t count, int64_t length,
                         series *parent)
{
    parent->members = arena_allocate(&take->taken->memory, count * sizeof(series));
    if (parent->members == NULL)
        return false;
    for (size_t i = 0; i < count; i++) {
        parent->members[parent->member_count++] = (series){0};
        if (!take_series(take, members[i], length, &parent->members[i]))
            return false;
    }
    return true;
}

static bool take_series(const taking *take, column *field, int64_t length, series *taken)
{
    slab_allocator *memory = take->builder->state->settings.memory;
    *taken = (series){.name = arena_copy(&take->taken->memory, field->resolved.name),
                      .form = (column_form)field->form,
                      .kinds = field->kinds,
                      .repeats = field->repeats,
                      .mixed = field->mixed,
                      .seen = field->seen,
                      .length = length,
                      .null_count = vector_count_nulls(&field->entries, length)};
    if (take->copies) {
        if (!vector_copy(&field->entries, memory, length, &taken->entries))
            return false;
        block_free(&field->entries.validity);
    } else {
        taken->entries = field->entries;
        field->entries.values = field->entries.chars = field->entries.validity = (block){0};
    }
    pack_bools(taken);
    bool is_text = field->form == FORM_SOURCE ||
                   (field->form == FORM_PLAIN && field->entries.type.id == TYPE_STRING);
    if (is_text && column_is_dictionary(field) && !series_encode_dictionary(taken, memory))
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
    take.taken->rows = (series){.form = FORM_STRUCT, .kinds = KIND_STRUCT, .length = row->length};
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

static void series_free(series *freed)
{
    vector_free(&freed->entries);
    vector_free(&freed->dictionary);
    for (size_t i = 0; i < freed->member_count; i++)
        series_free(&freed->members[i]);
}

void batch_free(batch *rows)
{
    if (rows == NULL)
        return;
    series_free(&rows->rows);
    arena_free(&rows->memory);
    free(rows);
}

static conversion conform_values(series *values, const column *field, slab_allocator *memory)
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
    conversion result = vector_convert(&values->entries, memory, values->length, values->length, to,
                                       &field->written_as);
    if (result == CONVERTED) {
        values->seen = field->seen;
        values->null_count = vector_count_nulls(&values->entries, values->length);
        pack_bools(values);
    }
    return result;
}

static conversion conform(batch *rows, series *values, const column *field,
                          const rowmill_builder *schema)
{
    /* A null that was spelled out would be an item of a repeated element's list. */
    if (values->kinds == 0 || (values->kinds == KIND_NULL && !field->repeats))
        return CONVERTED;
    if (values->form != field->form || values->mixed != field->mixed)
        return CONVERSION_LOSSY;
    rows->by_slot[field->slot] = values;
    if (field->form == FORM_PLAIN)
        return conform_values(values, field, schema->state->settings.memory);
    if (field->form == FORM_LIST)
        return conform(rows, &values->members[0], field->members.items[0], schema);
    for (size_t i = 0; i < values->member_count; i++) {
        const column *member = builder_find_member(schema, field, values->members[i].name);
        if (member == NULL)
            continue;
        conversion result = conform(rows, &values->members[i],
                                    member->parent->repeats ? member->parent : member, schema);
        if (result != CONVERTED)
            return result;
    }
    return CONVERTED;
}

conversion batch_conform(batch *rows, const rowmill_builder *schema)
{
    size_t size = schema->state->slots.count * sizeof(const series *);
    rows->by_slot = arena_allocate(&rows->memory, size);
    if (rows->by_slot == NULL)
        return CONVERSION_OUT_OF_MEMORY;
    memset(rows->by_slot, 0, size);
    return conform(rows, &rows->rows, schema->row, schema);
}
