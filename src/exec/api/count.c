/* Counting the rows that a read would keep. */
#include "exec/api/save_schema.h"
#include "exec/scan/access.h"
#include "exec/scan/held_rejects.h"
#include "exec/scan/infer_full.h"
#include "exec/scan/prepare.h"
#include "exec/scan/report.h"
#include "plan/options.h"

static rowmill_status count_rows(rowmill_scan *scan, int64_t *rows, rowmill_error *error)
{
    rowmill_status status = scan_prepare(scan, error);
    if (status != ROWMILL_OK)
        return status;
    const table_plan *plan = scan->binding->plan;
    /* A declared type can refuse a value, and with it a row, so such values must be converted. */
    bool declares_types = plan->schema != NULL || options_has(scan->config.options, "types") ||
                          options_adapter_types(scan->config.options) != NULL ||
                          options_has(scan->config.options, "xsd_fields");
    bool saves_schema = scan->config.save_schema != NULL;
    pass_purpose purpose = declares_types || saves_schema ? PASS_INFERS_SCHEMA : PASS_COUNTS_ROWS;
    bool is_outdated = false;
    /* A change of names can change the count only if some option names a column. */
    do
        status = scan_run_full_pass(scan, purpose, rows, &is_outdated, error);
    while (status == ROWMILL_OK && is_outdated && plan_needs_binding(plan));
    if (status == ROWMILL_OK)
        status = scan_deliver_rejects(scan, error);
    if (status != ROWMILL_OK || !saves_schema)
        return status;
    status = scan_infer_full(scan, error);
    return status == ROWMILL_OK ? scan_save_schema(scan, scan->binding->full_schema, error)
                                : status;
}

rowmill_status rowmill_scan_count(rowmill_scan *scan, int64_t *rows, rowmill_error *error)
{
    rowmill_error ignored;
    rowmill_status status = scan_lock(scan, error);
    if (status != ROWMILL_OK)
        return status;
    scan_start_report(scan);
    status = count_rows(scan, rows, error != NULL ? error : &ignored);
    scan_unlock(scan);
    return status;
}
