/* Related tables are partitioned and surveyed as one table is, but on their private scan. */
#include "exec/tables/table_scan.h"
#include "rowmill/tables.h"

/* `*made` is the result of the call that has returned `status`. */
static rowmill_status close_tables(table_scan *tables, rowmill_status status,
                                   rowmill_options **made, rowmill_error *error)
{
    rowmill_status reported = table_scan_report(tables, status, error);
    if (status == ROWMILL_OK && reported != ROWMILL_OK) {
        rowmill_options_free(*made);
        *made = NULL;
    }
    table_scan_close(tables);
    return reported;
}

rowmill_status rowmill_scan_partition_tables(rowmill_scan *scan, int64_t count, bool exact,
                                             rowmill_options **pieces, rowmill_error *error)
{
    rowmill_error ignored;
    error = error != NULL ? error : &ignored;
    table_scan tables;
    rowmill_status status = table_scan_open(&tables, scan, error);
    if (status == ROWMILL_OK)
        status = rowmill_scan_partition(tables.scan, count, exact, pieces, error);
    return close_tables(&tables, status, pieces, error);
}

rowmill_status rowmill_scan_survey_tables(rowmill_scan *scan, rowmill_options **survey,
                                          rowmill_error *error)
{
    rowmill_error ignored;
    error = error != NULL ? error : &ignored;
    table_scan tables;
    rowmill_status status = table_scan_open(&tables, scan, error);
    if (status == ROWMILL_OK)
        status = rowmill_scan_survey(tables.scan, survey, error);
    return close_tables(&tables, status, survey, error);
}
