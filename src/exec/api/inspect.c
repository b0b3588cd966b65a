/* Describing the first file of a scan, without reading its rows. */
#include "base/error.h"
#include "exec/scan/access.h"
#include "exec/scan/prepare.h"

static rowmill_status inspect(rowmill_scan *scan, rowmill_options *findings, rowmill_error *error)
{
    rowmill_status status = scan_list_inputs(scan, error);
    if (status != ROWMILL_OK)
        return status;
    return input_open_first(&scan->config, scan_cancel_check(scan), findings, error);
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
