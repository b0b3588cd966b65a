/* A narrowed scan infers nothing. If it did, the rows and columns that it skips could no longer
 * shape its types: with a limit of one row, a column of JSON text would turn into plain strings. It
 * takes the schema of its parent instead, resolved under its own plan, and its filter is told to
 * read each column as that schema stores it. */
#include "exec/scan/narrow.h"

#include "base/error.h"
#include "exec/scan/bind_names.h"
#include "exec/scan/filter_schema.h"
#include "plan/filter_columns.h"
#include "plan/options.h"
#include "table/batch/output_schema.h"

typedef struct {
    const rowmill_options *hints;
    const table_schema *parent;
    output_schema output;  /* Of the parent. */
    name_table by_name;    /* From the name of an output column to its place. */
    table_plan *condition; /* A plan of just the hinted filter, or NULL if that is not applied. */
} narrowing;

/* Returns NULL if the parent's output has no such column, or if an option could take the name to
 * mean another. That can happen where flattening has had to number columns with equal names. */
static const output_field *find_output(const narrowing *narrow, rowmill_text name)
{
    uint32_t place = name_table_find(&narrow->by_name, 0, name);
    return place == NAME_NOT_FOUND ? NULL : &narrow->output.row.members[place];
}

static bool index_output(narrowing *narrow)
{
    if (!output_schema_make(narrow->parent, &narrow->output))
        return false;
    const output_field *row = &narrow->output.row;
    for (size_t i = 0; i < row->member_count; i++)
        if (!name_table_set(&narrow->by_name, 0, row->members[i].name, (uint32_t)i))
            return false;
    for (size_t i = 0; i < row->member_count; i++) {
        const output_field *field = &row->members[i];
        if (!text_equals(field->name, field->path)) {
            name_table_remove(&narrow->by_name, 0, field->name);
            name_table_remove(&narrow->by_name, 0, field->path);
        }
    }
    return true;
}

/* Whether the filter would read the output's column of this name. It would not if that is the text
 * of a struct, if it marks empty rows, or if two fields share it. */
static bool is_comparable(const narrowing *narrow, rowmill_text name)
{
    const output_field *field = find_output(narrow, name);
    if (field == NULL || field->form != OUTPUT_PLAIN || field->column_index == NO_COLUMN)
        return false;
    const schema_column *stored = narrow->parent->columns.items[field->column_index];
    return !stored->shared && text_equals(stored->resolved.path, field->path);
}

/* Sets narrow->condition if the hinted filter can be applied. Returns false if memory runs out. */
static bool choose_condition(narrowing *narrow)
{
    const table_plan *plan = narrow->parent->plan;
    const char *expression = rowmill_options_get(narrow->hints, "filter");
    /* The scan's own limit must come before the hinted filter. And under on_error="null", the
     * output has a null for a value that does not fit, where the filter would see the value. */
    if (expression == NULL || plan->limit < INT64_MAX || plan->on_error == ON_ERROR_NULL)
        return true;
    rowmill_options *options = rowmill_options_new();
    rowmill_status status = options != NULL ? rowmill_options_set(options, "filter", expression)
                                            : ROWMILL_OUT_OF_MEMORY;
    if (status == ROWMILL_OK)
        status = plan_new(options, &narrow->condition, NULL);
    rowmill_options_free(options);
    rowmill_text name;
    for (size_t i = 0;
         status == ROWMILL_OK && (name = plan_filter_column_at(narrow->condition, i)).data != NULL;
         i++) {
        if (!is_comparable(narrow, name)) {
            plan_free(narrow->condition);
            status = ROWMILL_PLAN_ERROR;
        }
    }
    if (status != ROWMILL_OK)
        narrow->condition = NULL;
    return status != ROWMILL_OUT_OF_MEMORY;
}

static bool can_pick_columns(const narrowing *narrow)
{
    /* A record is skipped only for a bad value that is kept, so fewer columns could mean more rows.
     */
    if (options_count(narrow->hints, "columns") == 0 ||
        narrow->parent->plan->on_error == ON_ERROR_SKIP)
        return false;
    /* The columns that are not picked would move into `rest`. */
    if (narrow->parent->plan->rest.data != NULL)
        return false;
    const char *name = NULL;
    for (size_t i = 0; rowmill_options_get_at(narrow->hints, "columns", i, NULL, &name); i++)
        if (find_output(narrow, text_of(name)) == NULL)
            return false;
    return true;
}

static bool add_columns(const narrowing *narrow, rowmill_options *options)
{
    bool ok = rowmill_options_set(options, "order", NULL) == ROWMILL_OK &&
              rowmill_options_set(options, "columns", NULL) == ROWMILL_OK;
    const char *name = NULL;
    for (size_t i = 0; ok && rowmill_options_get_at(narrow->hints, "columns", i, NULL, &name); i++)
        ok = rowmill_options_add(options, "columns", name) == ROWMILL_OK;
    return ok;
}

static bool add_condition(const narrowing *narrow, rowmill_options *options)
{
    const char *own = rowmill_options_get(options, "filter");
    const char *hinted = rowmill_options_get(narrow->hints, "filter");
    byte_buffer both = {0};
    /* Either may end in a comment, which a line end closes. */
    bool ok = (own == NULL || buffer_print(&both, "(%s\n) AND ", own)) &&
              buffer_print(&both, "(%s\n)", hinted) &&
              rowmill_options_set(options, "filter", both.data) == ROWMILL_OK;
    buffer_free(&both);
    return ok;
}

/* Whether each column of the narrowed output is the parent's column of that name. */
static rowmill_status check_output(const narrowing *narrow, const table_schema *schema,
                                   rowmill_error *error)
{
    output_schema output;
    rowmill_status status =
        output_schema_make(schema, &output) ? ROWMILL_OK : error_out_of_memory(error);
    for (size_t i = 0; status == ROWMILL_OK && i < output.row.member_count; i++) {
        const output_field *field = &output.row.members[i];
        const output_field *expected = find_output(narrow, field->name);
        if (expected == NULL || !output_field_equals(field, expected) ||
            (field->column_index == NO_COLUMN) != (expected->column_index == NO_COLUMN))
            status = ROWMILL_PLAN_ERROR;
    }
    output_schema_free(&output);
    return status;
}

/* A plan error, which need not fill `error`, means that the hints cannot be applied after all. */
static rowmill_status bind_narrowed(rowmill_scan *scan, const narrowing *narrow,
                                    rowmill_options *options, plan_binding **narrowed,
                                    rowmill_error *error)
{
    bool picks_columns = can_pick_columns(narrow);
    /* The hinted limit counts the rows that the hinted filter keeps, so it cannot go alone. */
    int64_t limit = INT64_MAX;
    if (narrow->condition != NULL || !options_has(narrow->hints, "filter")) {
        rowmill_status status = rowmill_options_get_count(narrow->hints, "limit", &limit, error);
        if (status != ROWMILL_OK)
            return status;
    }
    if (!picks_columns && narrow->condition == NULL && limit == INT64_MAX)
        return ROWMILL_PLAN_ERROR;
    if ((picks_columns && !add_columns(narrow, options)) ||
        (narrow->condition != NULL && !add_condition(narrow, options)))
        return error_out_of_memory(error);

    bool has_changed = false;
    rowmill_status status =
        scan_bind_options(scan, options, narrow->parent, narrowed, &has_changed, error);
    if (status != ROWMILL_OK)
        return status;
    table_plan *plan = (*narrowed)->plan;
    plan->limit = MIN(plan->limit, limit);
    if (plan->auto_dictionary && !plan_copy_dictionaries(plan, narrow->parent))
        return error_out_of_memory(error);
    status = schema_merge(plan, narrow->parent, NULL, &(*narrowed)->stream_schema, error);
    if (status != ROWMILL_OK)
        return status;
    status = filter_follow_schema(plan, (*narrowed)->stream_schema, error);
    if (status != ROWMILL_OK)
        return status;
    return check_output(narrow, (*narrowed)->stream_schema, error);
}

rowmill_status scan_narrow(rowmill_scan *scan, const rowmill_options *hints,
                           plan_binding **narrowed, rowmill_error *error)
{
    ASSERT_LOCKED(&scan->lock);
    narrowing narrow = {.hints = hints, .parent = scan->binding->stream_schema};
    rowmill_options *options = options_copy(scan->config.options);
    *narrowed = NULL;
    rowmill_status status = options != NULL && index_output(&narrow) && choose_condition(&narrow)
                                ? bind_narrowed(scan, &narrow, options, narrowed, error)
                                : error_out_of_memory(error);
    rowmill_options_free(options);
    plan_free(narrow.condition);
    name_table_free(&narrow.by_name);
    output_schema_free(&narrow.output);
    if (status != ROWMILL_OK) {
        binding_free(*narrowed);
        *narrowed = NULL;
    }
    return status == ROWMILL_PLAN_ERROR ? ROWMILL_OK : status;
}
