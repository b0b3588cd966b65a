#include "table/row/wanted_fields.h"

#include "table/column/builder_state.h"
#include "table/column/store_fast.h"
#include "table/row/row_filter.h"

/* Whether each name in `columns` is a field of the row itself, and has been put. */
static bool has_all_chosen_columns(const rowmill_builder *builder)
{
    const column *row = builder->row;
    if (row->members.count != builder->state->settings.plan->columns.count)
        return false;
    for (size_t i = 0; i < row->members.count; i++) {
        const column *member = row->members.items[i];
        if (!column_is_written(member) || !member->resolved.kept_whole || member->shared ||
            member->form == FORM_STRUCT || member->form == FORM_LIST)
            return false;
    }
    return true;
}

bool builder_wants_more_fields(const rowmill_builder *builder)
{
    const builder_settings *settings = &builder->state->settings;
    if (builder_rejects_row(builder))
        return false;
    if (settings->plan->filter != NULL && builder->row_filter.early_verdict != VERDICT_PASS)
        return true;
    if (settings->skips_values)
        return false;
    /* With `rename`, a field that has not been seen yet may go to a column that has its value. */
    return !settings->plan->selects || settings->plan->renames || !has_all_chosen_columns(builder);
}
