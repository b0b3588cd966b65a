#include "table/batch/take_rows.h"

#include <assert.h>
#include <stdlib.h>

#include "table/batch/dictionary.h"
#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/sparse.h"
#include "table/column/storage.h"
#include "table/row/batch_size.h"

typedef struct {
    rowmill_builder *builder;
    batch *taken;
    /* The buffers are mostly empty, so the rows are copied and the builder keeps its buffers. */
    bool copies;
} row_transfer;

static bool take_column(const row_transfer *transfer, column *field, int64_t length,
                        batch_column *taken);

static bool take_sparse_column(const row_transfer *transfer, column *field, batch_column *taken)
{
    column *scope = field->scope;
    column_buffers positions = scope->entries;
    if (!transfer->copies)
        scope->entries.values = (block){0};
    else if (!buffers_copy(&scope->entries, transfer->builder->state->settings.memory,
                           scope->length, &positions))
        return false;
    taken->own_positions = positions.values;
    taken->positions = buffers_offsets(&positions);
    if (!take_column(transfer, field, scope->length, taken))
        return false;
    scope->length = 0;
    scope->capacity = transfer->copies ? scope->capacity : 0;
    return true;
}

static bool take_members(const row_transfer *transfer, column **members, size_t count,
                         int64_t length, batch_column *parent)
{
    parent->members = arena_allocate(&transfer->taken->memory, count * sizeof(batch_column));
    if (parent->members == NULL)
        return false;
    for (size_t i = 0; i < count; i++) {
        batch_column *taken = &parent->members[parent->member_count++];
        *taken = (batch_column){.positions = parent->form == FORM_LIST ? NULL : parent->positions};
        if (members[i]->is_sparse ? !take_sparse_column(transfer, members[i], taken)
                                  : !take_column(transfer, members[i], length, taken))
            return false;
    }
    return true;
}

static bool take_column(const row_transfer *transfer, column *field, int64_t length,
                        batch_column *taken)
{
    slab_allocator *allocator = transfer->builder->state->settings.memory;
    *taken = (batch_column){.name = arena_copy(&transfer->taken->memory, field->resolved.name),
                            .form = (column_form)field->form,
                            .kinds = field->kinds,
                            .repeats = field->repeats,
                            .mixed = field->mixed,
                            .is_open = field->is_open,
                            .seen = field->seen,
                            .length = length,
                            .positions = taken->positions,
                            .own_positions = taken->own_positions,
                            .null_count = buffers_count_nulls(&field->entries, length)};
    if (transfer->copies) {
        if (!buffers_copy(&field->entries, allocator, length, &taken->entries))
            return false;
        block_free(&field->entries.validity);
    } else {
        taken->entries = field->entries;
        field->entries.values = field->entries.chars = field->entries.validity = (block){0};
    }
    batch_column_pack_bools(taken);
    bool is_text = field->form == FORM_SOURCE ||
                   (field->form == FORM_PLAIN && field->entries.type.id == TYPE_STRING);
    if (is_text && column_is_dictionary(field) && !batch_column_encode_dictionary(taken, allocator))
        return false;

    int64_t inner_length = field->form == FORM_LIST ? field->length : length;
    field->length = field->absences = 0;
    field->is_open = false;
    field->capacity = transfer->copies ? field->capacity : 0;
    return taken->name.data != NULL &&
           take_members(transfer, field->members.items, field->members.count, inner_length, taken);
}

batch *builder_take_rows(rowmill_builder *builder, int64_t input_bytes, column *only)
{
    assert(builder_is_sound(builder));
    struct builder_state *state = builder->state;
    column *row = builder->row;
    bool is_mostly_empty = state->has_held_row ? input_bytes <= state->expected_input_bytes / 4
                                               : row->length <= row->capacity / 4;
    row_transfer transfer = {builder, calloc(1, sizeof(batch)),
                             state->settings.reads_input && is_mostly_empty};
    if (transfer.taken == NULL)
        return NULL;
    if (only == NULL)
        builder_note_sizes(builder, input_bytes);
    transfer.taken->allows_sparse = state->settings.allows_sparse;
    transfer.taken->rows = (batch_column){
        .form = FORM_STRUCT, .kinds = KIND_STRUCT, .is_open = row->is_open, .length = row->length};
    if (!take_members(&transfer, only != NULL ? &only : row->members.items,
                      only != NULL ? 1 : row->members.count, row->length, &transfer.taken->rows)) {
        state->is_broken = true;
        builder_fail_out_of_memory(builder);
        batch_free(transfer.taken);
        return NULL;
    }
    if (only == NULL) {
        state->rows_removed += row->length;
        row->length = builder->extra_records = 0;
        row->is_open = state->has_held_row = false;
        state->is_full = builder->needs_slow_path = false;
        if (!transfer.copies)
            row->capacity = state->bytes_reserved = 0;
    }
    return transfer.taken;
}
