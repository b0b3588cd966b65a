/* A survey is the schema of one partition, or of the whole input, in a form that can be sent to
 * another process. exec/scan/partition_load.c merges the surveys of all partitions. */
#include "base/error.h"
#include "exec/scan/access.h"
#include "exec/scan/infer_full.h"
#include "exec/scan/partition_token.h"
#include "exec/scan/prepare.h"
#include "exec/scan/report.h"

static rowmill_status make_survey(rowmill_scan *scan, rowmill_options *survey, rowmill_error *error)
{
    rowmill_status status = scan_prepare(scan, error);
    if (status != ROWMILL_OK)
        return status;
    scan->is_being_surveyed = scan->is_partition;
    status = scan_infer_full(scan, error);
    scan->is_being_surveyed = false;
    if (status != ROWMILL_OK)
        return status;
    bool has_records = scan->is_surveyed || rowmill_scan_report(scan, ROWMILL_ROWS_READ) > 0;
    /* The survey of the whole input goes to its partitions, which have no use for its counts. */
    const left_out_counts *left_out = scan->is_partition ? &scan->left_out : &(left_out_counts){0};
    pthread_mutex_lock(&scan->report_lock);
    bool is_added =
        survey_token_add(scan, survey, scan->binding->full_schema, has_records, left_out);
    pthread_mutex_unlock(&scan->report_lock);
    return is_added ? ROWMILL_OK : error_out_of_memory(error);
}

rowmill_status rowmill_scan_survey(rowmill_scan *scan, rowmill_options **survey,
                                   rowmill_error *error)
{
    rowmill_error ignored;
    rowmill_options *made = rowmill_options_new();
    if (made == NULL)
        return error_out_of_memory(error);
    rowmill_status status = scan_lock(scan, error);
    if (status != ROWMILL_OK) {
        rowmill_options_free(made);
        return status;
    }
    scan_start_report(scan);
    status = make_survey(scan, made, error != NULL ? error : &ignored);
    scan_unlock(scan);
    if (status == ROWMILL_OK)
        *survey = made;
    else
        rowmill_options_free(made);
    return status;
}
