#include "exec/scan/infer_full.h"

#include "exec/scan/bind_names.h"
#include "exec/scan/report.h"

pass_settings scan_full_pass_settings(const rowmill_scan *scan, pass_purpose purpose)
{
    const plan_binding *binding = scan->binding;
    pass_settings settings = scan_pass_settings(
        scan, binding->full_schema != NULL ? binding->full_schema : binding->head_schema, purpose);
    settings.is_frozen = scan->is_surveyed && binding->plan->schema == NULL;
    settings.writes_rejects = true;
    return settings;
}

static void keep_as_full_schema(plan_binding *binding, const read_pass *pass)
{
    schema_replace(&binding->full_schema, schema_retain(pass->schema.current));
}

static rowmill_status keep_schema(const rowmill_scan *scan, plan_binding *binding,
                                  const read_pass *pass, rowmill_error *error)
{
    bool has_types = pass->settings.purpose != PASS_COUNTS_ROWS;
    bool has_renamed_field = pass->schema.has_renamed_field;
    if (binding->full_schema != NULL) {
        /* Even a second pass can widen the schema: it may keep rows that the first one filtered or
         * rejected, when some column still had another shape. */
        if (has_types && !scan->is_surveyed)
            keep_as_full_schema(binding, pass);
        return ROWMILL_OK;
    }
    /* After a clash the plan may want a field that this pass has dropped. */
    if (has_types && !(has_renamed_field && binding->plan->names_columns)) {
        keep_as_full_schema(binding, pass);
        return ROWMILL_OK;
    }
    /* The next pass must know of the clash from its first row. */
    return has_renamed_field ? schema_merge(binding->plan, binding->head_schema,
                                            pass->schema.current, &binding->head_schema, error)
                             : ROWMILL_OK;
}

rowmill_status scan_conclude_full_pass(rowmill_scan *scan, plan_binding *binding, read_pass *pass,
                                       bool *is_outdated, rowmill_error *error)
{
    ASSERT_LOCKED(&scan->lock);
    /* A pass that is going to be repeated leaves the warnings to its successor. */
    if (!pass_has_misapplied_plan(pass) || scan->is_partition) {
        rowmill_status status = scan_conclude_pass(scan, pass, error);
        if (status != ROWMILL_OK)
            return status;
    }
    rowmill_status status = scan_rebind(scan, binding, pass->schema.current, true, error);
    if (status != ROWMILL_OK)
        return status;
    *is_outdated = scan->binding != binding || pass->schema.has_renamed_field;
    return scan->binding == binding ? keep_schema(scan, binding, pass, error) : ROWMILL_OK;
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

rowmill_status scan_infer_full(rowmill_scan *scan, rowmill_error *error)
{
    int64_t rows_kept = 0;
    bool is_outdated = false;
    while (scan->binding->full_schema == NULL) {
        rowmill_status status =
            scan_run_full_pass(scan, PASS_INFERS_SCHEMA, &rows_kept, &is_outdated, error);
        if (status != ROWMILL_OK)
            return status;
    }
    return ROWMILL_OK;
}
