/* Passes that see the whole input without keeping its rows. */
#include "base/error.h"
#include "exec/scan/scan.h"

/* Makes `*kept` a copy of `model`, which may be the builder that it replaces. */
static rowmill_status replace_schema(const binding *bound, rowmill_builder **kept,
                                     const rowmill_builder *model, rowmill_error *error)
{
    rowmill_builder *copy = NULL;
    rowmill_status status = schema_copy(bound->plan, model, &copy, error);
    if (status == ROWMILL_OK) {
        builder_free(*kept);
        *kept = copy;
    }
    return status;
}

rowmill_status scan_settle_by(rowmill_scan *scan, binding *bound, const read_pass *pass,
                              bool *is_outdated, rowmill_error *error)
{
    /* Its warnings are left to the pass that replaces it. */
    bool is_misapplied = pass_has_misapplied_plan(pass) && !scan->is_partition;
    rowmill_status status = is_misapplied ? ROWMILL_OK : scan_conclude_pass(scan, pass, error);
    if (status == ROWMILL_OK)
        status = scan_rebind(scan, bound, pass->schema.known, true, error);
    *is_outdated = scan->bound != bound || pass->schema.has_renamed;
    if (status != ROWMILL_OK || scan->bound != bound)
        return status;
    /* Rows that were filtered or rejected under an earlier shape may have taught it more. */
    if (bound->settled != NULL)
        return pass->settings.skips_values || scan->is_surveyed || pass->schema.version == 0
                   ? status
                   : replace_schema(bound, &bound->settled, pass->schema.known, error);
    /* After a clash the plan may want a field that the pass has dropped, so it is not the last
     * word. */
    if (!pass->settings.skips_values && !(pass->schema.has_renamed && bound->plan->names_columns))
        return replace_schema(bound, &bound->settled, pass->schema.known, error);
    if (!pass->schema.has_renamed)
        return ROWMILL_OK;
    status = builder_learn_columns(bound->head, pass->schema.known->row, error);
    return status == ROWMILL_OK ? replace_schema(bound, &bound->head, bound->head, error) : status;
}

static rowmill_status run(rowmill_scan *scan, bool skips_values, int64_t *rows, bool *is_outdated,
                          rowmill_error *error)
{
    binding *bound = scan->bound;
    pass_settings settings =
        scan_pass_settings(scan, bound, bound->settled != NULL ? bound->settled : bound->head);
    settings.is_frozen = scan->is_surveyed && bound->plan->schema == NULL;
    settings.skips_values = skips_values;
    settings.writes_rejects = true;
    read_pass *pass = NULL;
    rowmill_status status = pass_new(&settings, &pass, error);
    if (status != ROWMILL_OK)
        return status;
    scan_count_pass(scan);
    status = pass_finish(pass, error);
    scan_report_figures(scan, pass);
    *rows = pass->figures[ROWMILL_ROWS_KEPT];
    if (status == ROWMILL_OK)
        status = scan_settle_by(scan, bound, pass, is_outdated, error);
    pass_free(pass);
    return status;
}

rowmill_status scan_settle(rowmill_scan *scan, rowmill_error *error)
{
    rowmill_status status = scan_prepare(scan, error);
    int64_t rows = 0;
    bool is_outdated = false;
    while (status == ROWMILL_OK && scan->bound->settled == NULL)
        status = run(scan, false, &rows, &is_outdated, error);
    return status;
}

rowmill_status rowmill_scan_count(rowmill_scan *scan, int64_t *rows, rowmill_error *error)
{
    rowmill_error spare;
    error = error != NULL ? error : &spare;
    pthread_mutex_lock(&scan->lock);
    scan_start_report(scan);
    rowmill_status status = scan_prepare(scan, error);
    for (bool is_outdated = true; is_outdated && status == ROWMILL_OK;) {
        const table_plan *plan = scan->bound->plan;
        /* A declared type can refuse a value, and with it a row. */
        bool declares = plan->schema != NULL || options_has(scan->config.options, "types");
        status = run(scan, !declares, rows, &is_outdated, error);
        is_outdated &= plan->names_columns || plan->schema != NULL;
    }
    pthread_mutex_unlock(&scan->lock);
    return status;
}
