#include "table/row/filter_values.h"

#include "plan/filter_columns.h"
#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/widen.h"
#include "table/row/apply_event.h"

static bool keeps_verdicts(rowmill_builder *builder, column *field, const row_event *event)
{
    if (field->form >= FORM_SOURCE || builder_means_null(builder, field, event))
        return true;
    if (column_conflicts_with(builder, field, event->kind))
        return false;
    int cell = field->resolved.filter_input;
    if (cell < 0)
        return true;
    const table_plan *plan = builder->state->settings.plan;
    const column *named = field->parent->resolved.filter_input == cell ? field->parent : field;
    shown_column shown = plan_filter_assumes(plan, cell);
    shown.shape = shape_shown(named->form, named->mixed);
    if (plan->infer != INFER_NONE && !column_is_dictionary(field))
        builder_add_evidence(builder, field, event, &shown.seen);
    return plan_filter_admits(plan, cell, &shown);
}

bool builder_filter_admits(rowmill_builder *builder, column *field, const row_event *event)
{
    if (keeps_verdicts(builder, field, event))
        return true;
    if (builder->state->settings.plan->on_error == ON_ERROR_FAIL)
        builder_fail(builder, field, ROWMILL_SCHEMA_ERROR,
                     "a value changes how the filter must read it, but the stream's schema was "
                     "frozen from a sample (try infer=\"all\", or declare it in types or schema)");
    return false;
}
