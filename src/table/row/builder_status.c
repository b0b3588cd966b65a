#include "table/row/builder_status.h"

#include "table/column/builder_state.h"

builder_status builder_take_status(rowmill_builder *builder)
{
    struct builder_state *state = builder->state;
    builder_status status = {.rows_filtered = state->tally.rows_filtered,
                             .fields_ignored = state->tally.fields_ignored,
                             .values_uncompared = state->tally.values_uncompared,
                             .has_changed_schema = state->has_learned,
                             .has_dropped_values = state->has_lost_values,
                             .has_renamed_field = state->has_renamed,
                             .is_batch_full = state->is_full,
                             .has_too_many_new_columns = state->is_crowded,
                             .is_unusable = state->is_broken};
    state->tally = (builder_tally){0};
    return status;
}

void builder_expect_input(rowmill_builder *builder, int64_t input_bytes)
{
    builder->state->expected_input_bytes = input_bytes;
}

void builder_allow_many_new_columns(rowmill_builder *builder, bool is_allowed)
{
    builder->state->bears_crowding = is_allowed;
}
