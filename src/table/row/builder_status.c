#include "table/row/builder_status.h"

#include "table/column/builder_state.h"
#include "table/column/empty_structs.h"

builder_status builder_take_status(rowmill_builder *builder)
{
    struct builder_state *state = builder->state;
    builder_note_empty_structs(builder);
    double used_share = state->has_held_row
                            ? 1
                            : (double)builder->row->length / (double)MAX(builder->row->capacity, 1);
    builder_status status = {.rows_filtered = state->counts.rows_filtered,
                             .fields_ignored = state->counts.fields_ignored,
                             .values_uncompared = state->counts.values_uncompared,
                             .has_changed_schema = state->changes.any,
                             .has_dropped_values = state->changes.dropped_values,
                             .has_renamed_field = state->changes.renamed_field,
                             .batch_bytes = (int64_t)(used_share * (double)state->bytes_reserved),
                             .is_batch_full = state->is_full,
                             .has_too_many_new_columns =
                                 state->new_column_limit == NEW_COLUMNS_OVER_LIMIT,
                             .is_unusable = state->is_broken};
    state->counts = (builder_counts){0};
    return status;
}

void builder_expect_input(rowmill_builder *builder, int64_t input_bytes, int64_t max_rows)
{
    /* The last row ends past the input, which matters if rows are large. */
    double density = builder->row->entry_density;
    if (input_bytes > 0 && density > 0)
        input_bytes = (int64_t)MIN((double)input_bytes + MIN(1 / density, (double)input_bytes),
                                   (double)max_rows / density);
    builder->state->expected_input_bytes = input_bytes;
}

void builder_allow_many_new_columns(rowmill_builder *builder, bool is_allowed)
{
    builder->state->new_column_limit = is_allowed ? NEW_COLUMNS_UNLIMITED : NEW_COLUMNS_LIMITED;
}
