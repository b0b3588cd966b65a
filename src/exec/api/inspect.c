/* Describing the start of a scan's input. */
#include <stdio.h>

#include "base/error.h"
#include "exec/scan/access.h"
#include "exec/scan/column_warnings.h"
#include "exec/scan/prepare.h"

static bool put_count(rowmill_options *findings, const char *name, const char *key, int64_t count)
{
    char text[24];
    (void)snprintf(text, sizeof text, "%lld", (long long)count);
    return rowmill_options_put(findings, name, key, text) == ROWMILL_OK;
}

static bool describe_misfit(const schema_column *field, rowmill_options *findings)
{
    const char *cure = column_misfit_cure(field);
    if (cure == NULL)
        return true;
    const char *path = field->resolved.path.data;
    return rowmill_options_put(findings, "misfits", path, field->first_misfit.text) == ROWMILL_OK &&
           rowmill_options_put(findings, "misfit_cures", path, cure) == ROWMILL_OK &&
           put_count(findings, "misfit_lines", path, field->first_misfit.line);
}

/* A fault in the records or the options is left for a read to report. */
static rowmill_status describe_head(rowmill_scan *scan, rowmill_options *findings,
                                    rowmill_error *error)
{
    rowmill_status status = scan_prepare(scan, error);
    if (status != ROWMILL_OK)
        return status > ROWMILL_LIMIT_ERROR ? status : ROWMILL_OK;
    const table_schema *head = scan->binding->head_schema;
    bool ok = put_count(findings, "sampled_records", NULL, scan->head_records);
    for (size_t i = 1; ok && i < head->columns.count; i++)
        ok = describe_misfit(head->columns.items[i], findings);
    return ok ? ROWMILL_OK : error_out_of_memory(error);
}

static rowmill_status inspect(rowmill_scan *scan, rowmill_options *findings, rowmill_error *error)
{
    rowmill_status status = scan_list_inputs(scan, error);
    if (status != ROWMILL_OK)
        return status;
    status = input_open_first(&scan->config, scan_cancel_check(scan), findings, error);
    return status == ROWMILL_OK ? describe_head(scan, findings, error) : status;
}

rowmill_status rowmill_scan_inspect(rowmill_scan *scan, rowmill_options **findings,
                                    rowmill_error *error)
{
    rowmill_error ignored;
    rowmill_options *found = rowmill_options_new();
    if (found == NULL)
        return error_out_of_memory(error);
    rowmill_status status = scan_lock(scan, error);
    if (status != ROWMILL_OK) {
        rowmill_options_free(found);
        return status;
    }
    status = inspect(scan, found, error != NULL ? error : &ignored);
    scan_unlock(scan);
    if (status == ROWMILL_OK)
        *findings = found;
    else
        rowmill_options_free(found);
    return status;
}
