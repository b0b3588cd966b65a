#include "exec/stream/start.h"

#include "exec/scan/infer_full.h"
#include "exec/scan/infer_sample.h"

bool scan_can_widen(const rowmill_scan *scan)
{
    return !scan->is_surveyed && !source_has_pipe(scan->config.source);
}

rowmill_status scan_infer_widening_start(rowmill_scan *scan, int64_t sample_bytes,
                                         const table_schema **schema, rowmill_error *error)
{
    if (scan->binding->plan->infer == INFER_ALL) {
        rowmill_status status = scan_infer_full(scan, error);
        if (status != ROWMILL_OK)
            return status;
    }
    if (scan->binding->full_schema == NULL)
        return scan_sample_start(scan, sample_bytes, schema, error);
    *schema = schema_retain(scan->binding->full_schema);
    return ROWMILL_OK;
}

pass_settings scan_stream_settings(const rowmill_scan *scan, const table_schema *schema,
                                   bool may_widen)
{
    pass_settings settings = scan_pass_settings(scan, schema, PASS_STREAMS_ROWS);
    settings.writes_rejects = !scan->is_partition;
    settings.is_final = !may_widen || !scan_can_widen(scan);
    /* The `schema` option fixes the output by itself, and admits columns that come late. */
    settings.is_frozen = !may_widen && schema->plan->schema == NULL;
    return settings;
}
