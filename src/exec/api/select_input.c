#include "exec/api/select_input.h"

#include "base/error.h"
#include "exec/scan/access.h"
#include "exec/scan/prepare.h"

rowmill_status scan_count_inputs(rowmill_scan *scan, size_t *count, rowmill_error *error)
{
    rowmill_status status = scan_lock(scan, error);
    if (status != ROWMILL_OK)
        return status;
    status = scan_prepare(scan, error);
    *count = source_count(scan->config.source);
    scan_unlock(scan);
    return status;
}

input_names scan_name_input(rowmill_scan *scan, size_t index)
{
    input_address address = source_address(scan->config.source, index);
    return (input_names){address.name, stored_input_name(address.stored)};
}

rowmill_status scan_select_input(rowmill_scan *scan, size_t index, rowmill_error *error)
{
    size_t count = 0;
    rowmill_status status = scan_count_inputs(scan, &count, error);
    if (status != ROWMILL_OK)
        return status;
    if (index >= count)
        return rowmill_error_set(error, ROWMILL_MISUSE, "there is no such input");
    if (!scan->is_partition && scan->binding->full_schema != NULL) {
        scan->is_surveyed = true;
        schema_replace(&scan->binding->stream_schema, NULL);
    }
    scan->is_partition = true;
    scan->from.at = (position){index, 0};
    scan->until.at = (position){index + 1, 0};
    pthread_mutex_lock(&scan->report_lock);
    warnings_free(&scan->warnings);
    pthread_mutex_unlock(&scan->report_lock);
    return ROWMILL_OK;
}
