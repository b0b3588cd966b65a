#include "exec/scan/infer_full.h"

#include "exec/scan/bind_names.h"
#include "exec/scan/filter_schema.h"
#include "exec/scan/report.h"

bool scan_infers_apart(const rowmill_scan *scan)
{
    const table_plan *plan = scan->binding->plan;
    bool filters = plan->filter != NULL && filter_has_condition(plan->filter);
    return plan->infer == INFER_ALL && (filters || plan->limit < INT64_MAX);
}

pass_settings scan_full_pass_settings(const rowmill_scan *scan, pass_purpose purpose)
{
    const plan_binding *binding = scan->binding;
    pass_settings settings = scan_pass_settings(
        scan, binding->full_schema != NULL ? binding->full_schema : binding->head_schema, purpose);
    settings.is_frozen = scan->is_surveyed && binding->plan->schema == NULL;
    settings.writes_rejects = !scan->is_partition;
    return settings;
}

/* `schema` is the one with which the pass has ended, resolved under the binding's plan. */
static rowmill_status keep_schema(const rowmill_scan *scan, plan_binding *binding,
                                  const read_pass *pass, const table_schema *schema,
                                  rowmill_error *error)
{
    bool has_types = pass->settings.purpose != PASS_COUNTS_ROWS;
    bool has_renamed_field = pass->schema.has_renamed_field;
    if (binding->full_schema != NULL) {
        /* Even a second pass can widen the schema: it may keep rows that the first one filtered or
         * rejected, when some column still had another shape. */
        if (has_types && !scan->is_surveyed)
            schema_replace(&binding->full_schema, schema_retain(schema));
        return ROWMILL_OK;
    }
    /* After a clash the plan may want a field that this pass has dropped. */
    bool is_whole = has_types && !(has_renamed_field && binding->plan->names_columns) &&
                    !pass_may_lack_marks(pass);
    if (is_whole && (pass->settings.ignores_filter || !scan_infers_apart(scan))) {
        schema_replace(&binding->full_schema, schema_retain(schema));
        return ROWMILL_OK;
    }
    /* The next pass must know of the clash, or the struct, from its first row. */
    return has_renamed_field || pass_may_lack_marks(pass)
               ? schema_merge(binding->plan, binding->head_schema, schema, &binding->head_schema,
                              error)
               : ROWMILL_OK;
}

rowmill_status scan_conclude_full_pass(rowmill_scan *scan, plan_binding *binding, read_pass *pass,
                                       bool *is_outdated, rowmill_error *error)
{
    ASSERT_LOCKED(&scan->lock);
    const table_schema *schema = pass->schema.current;
    const table_schema *changed = NULL;
    rowmill_status status = filter_find_changes(binding->head_schema, schema, &changed, error);
    bool has_misread_column = changed != NULL;
    schema_release(changed);
    /* A pass that is going to be repeated leaves the warnings to its successor. */
    if (status == ROWMILL_OK && !has_misread_column &&
        (!pass_has_misapplied_plan(pass) || scan->is_partition))
        status = scan_conclude_pass(scan, pass, error);
    if (status != ROWMILL_OK)
        return status;
    status = scan_rebind(scan, binding, schema, true, error);
    if (status != ROWMILL_OK)
        return status;
    *is_outdated = scan->binding != binding || pass->schema.has_renamed_field;
    return scan->binding == binding ? keep_schema(scan, binding, pass, schema, error) : ROWMILL_OK;
}

rowmill_status scan_run_full_pass(rowmill_scan *scan, pass_purpose purpose, int64_t *rows_kept,
                                  bool *is_outdated, rowmill_error *error)
{
    pass_settings settings = scan_full_pass_settings(scan, purpose);
    read_pass *pass = NULL;
    rowmill_status status = pass_new(&settings, &pass, error);
    if (status != ROWMILL_OK)
        return status;
    scan_count_pass(scan);
    status = pass_finish(pass, error);
    scan_report_figures(scan, pass);
    *rows_kept = pass->figures[ROWMILL_ROWS_KEPT];
    if (status == ROWMILL_OK)
        status = scan_conclude_full_pass(scan, scan->binding, pass, is_outdated, error);
    pass_free(pass);
    return status;
}

/* Infers from every row, whatever the filter and the limit. The pass that reads the rows is left to
 * give the warnings and the rejects. */
static rowmill_status infer_from_all_rows(rowmill_scan *scan, rowmill_error *error)
{
    plan_binding *binding = scan->binding;
    pass_settings settings = scan_pass_settings(scan, binding->head_schema, PASS_INFERS_SCHEMA);
    settings.ignores_filter = true;
    settings.max_rows = INT64_MAX;
    read_pass *pass = NULL;
    const table_schema *schema = NULL;
    scan_count_pass(scan);
    rowmill_status status = pass_run(&settings, &pass, error);
    if (status != ROWMILL_OK)
        goto cleanup;
    scan_report_figures(scan, pass);
    /* Resolving it again leaves out the columns that only the filter reads. */
    status = schema_merge(binding->plan, pass->schema.current, NULL, &schema, error);
    if (status != ROWMILL_OK)
        goto cleanup;
    status = scan_rebind(scan, binding, schema, true, error);
    if (status == ROWMILL_OK && scan->binding == binding)
        status = keep_schema(scan, binding, pass, schema, error);
cleanup:
    schema_release(schema);
    pass_free(pass);
    return status;
}

rowmill_status scan_infer_full(rowmill_scan *scan, rowmill_error *error)
{
    int64_t rows_kept = 0;
    bool is_outdated = false;
    while (scan->binding->full_schema == NULL) {
        rowmill_status status =
            scan_infers_apart(scan)
                ? infer_from_all_rows(scan, error)
                : scan_run_full_pass(scan, PASS_INFERS_SCHEMA, &rows_kept, &is_outdated, error);
        if (status != ROWMILL_OK)
            return status;
    }
    return ROWMILL_OK;
}
