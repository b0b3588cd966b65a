#include "table/row/computed.h"

#include <stdlib.h>

#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/fields.h"
#include "table/row/put_slow.h"
#include "table/row/row_filter.h"

struct computing {
    filter_evaluator *run; /* The row filter's own still holds the result of its last decision. */
    size_t count;
    column *fields[];
};

bool computed_init(rowmill_builder *builder)
{
    const builder_settings *settings = &builder->state->settings;
    const filter *compiled = settings->plan->filter;
    size_t count = filter_computed_count(compiled);
    /* The types of an input's columns decide those of the results, so they are inferred first. */
    if (count == 0 || (settings->reads_input && !filter_is_shown(compiled)))
        return true;
    struct computing *computing = builder->state->computing =
        calloc(1, sizeof *computing + count * sizeof(column *));
    if (computing == NULL)
        return false;
    computing->count = count;
    computing->run = filter_evaluator_new(compiled, false);
    return computing->run != NULL;
}

bool computed_add_columns(rowmill_builder *builder)
{
    struct builder_state *state = builder->state;
    for (size_t i = 0; state->computing != NULL && i < state->computing->count; i++) {
        field_key key = {.name = filter_computed_name(state->settings.plan->filter, i),
                         .role = ROLE_RESOLVED,
                         .space = COMPUTED_SPACE};
        column *field = builder_find_field(builder, builder->row, &key);
        field->goes_last = true;
        state->computing->fields[i] = field;
        /* The count is that of the input's columns. */
        state->stored_count = 0;
    }
    builder_keep_columns(builder);
    return state->failure.status != ROWMILL_OUT_OF_MEMORY;
}

void computed_free(rowmill_builder *builder)
{
    if (builder->state->computing != NULL)
        filter_evaluator_free(builder->state->computing->run);
    free(builder->state->computing);
}

void computed_put(rowmill_builder *builder)
{
    struct builder_state *state = builder->state;
    const struct computing *computing = state->computing;
    for (size_t i = 0; i < computing->count && !builder_has_failed(builder); i++) {
        const filter_cell *cells = row_filter_cells(&builder->row_filter);
        column *field = computing->fields[i];
        if (cells == NULL)
            return;
        if (!column_is_wanted(field))
            continue;
        rowmill_value value = filter_compute(computing->run, cells, i);
        state->counts.values_uncompared += filter_unreadable(computing->run);
        if (filter_failure(computing->run, &state->failure) != ROWMILL_OK)
            return;
        if (value.kind == ROWMILL_NULL)
            builder_put_null(builder, field);
        else if (value.kind == ROWMILL_TEXT)
            builder_put_string(builder, field, value.as.text);
        else
            builder_put_value(builder, field, &value);
    }
}
