#include "exec/scan/filter_schema.h"

#include <stdlib.h>

#include "base/error.h"
#include "plan/filter_columns.h"
#include "table/schema/merge.h"

static bool involves_list(const schema_column *field)
{
    while (field != NULL && field->form != FORM_LIST)
        field = field->parent;
    return field != NULL;
}

/* Sets `*columns` to an array with one entry for each cell. Free it even if this fails. */
static rowmill_status describe_columns(const table_schema *schema, shown_column **columns,
                                       rowmill_error *error)
{
    *columns = calloc(filter_input_count(schema->plan->filter) + 1, sizeof **columns);
    if (*columns == NULL)
        return error_out_of_memory(error);
    for (size_t i = 1; i < schema->columns.count; i++) {
        const schema_column *field = schema->columns.items[i];
        int cell = field->resolved.filter_input;
        /* The text of an element shares the element's cell, unless the filter names it too. */
        if (cell < 0 || !form_is_stored(field->form) ||
            cell == field->parent->resolved.filter_input)
            continue;
        if (involves_list(field))
            return filter_refuse_list(field->resolved.path, error);
        const schema_column *text = field->text_member != NULL ? field->text_member : field;
        (*columns)[cell] = (shown_column){shape_shown(field->form, field->mixed), text->seen};
    }
    return ROWMILL_OK;
}

rowmill_status filter_follow_schema(table_plan *plan, const table_schema *schema,
                                    rowmill_error *error)
{
    assert(schema->plan == plan);
    if (plan->filter == NULL)
        return ROWMILL_OK;
    shown_column *columns = NULL;
    rowmill_status status = describe_columns(schema, &columns, error);
    if (status == ROWMILL_OK)
        status = plan_filter_read_as(plan, columns, error);
    free(columns);
    return status;
}

/* The other columns are left out, because rows that were kept by mistake have shaped them. */
static rowmill_status merge_filter_columns(const table_schema *known, const table_schema *later,
                                           const table_schema **merged, rowmill_error *error)
{
    schema_merger merger;
    builder_settings settings = schema_settings(known->plan);
    settings.skips_values = true;
    rowmill_status status = schema_merger_init(&merger, &settings, known, false, error);
    if (status == ROWMILL_OK)
        status = schema_merger_add(&merger, later, NULL, error);
    if (status == ROWMILL_OK)
        status = schema_merger_result(&merger, merged, error);
    schema_merger_free(&merger);
    return status;
}

rowmill_status filter_find_changes(const table_schema *known, const table_schema *later,
                                   const table_schema **columns, rowmill_error *error)
{
    const table_plan *plan = known->plan;
    *columns = NULL;
    if (plan->filter == NULL)
        return ROWMILL_OK;
    shown_column *shown = NULL;
    rowmill_status status = merge_filter_columns(known, later, columns, error);
    if (status == ROWMILL_OK)
        status = describe_columns(*columns, &shown, error);
    if (status != ROWMILL_OK || plan_filter_reads_as(plan, shown))
        schema_replace(columns, NULL);
    free(shown);
    return status;
}
