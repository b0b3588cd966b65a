/* Related tables need another plan and other adapters' settings than a scan's one table does. So
 * each read of them makes a private scan, which borrows the source and the callbacks of the
 * user's, and passes its report on to it. */
#ifndef EXEC_TABLES_TABLE_SCAN_H
#define EXEC_TABLES_TABLE_SCAN_H

#include "exec/scan/scan.h"

/* One thread at a time uses it. */
typedef struct {
    rowmill_scan *owner; /* It is in use for as long as this struct lives. */
    rowmill_scan *scan;  /* It is prepared. */
    int64_t row_count;   /* The rows of all tables so far. */
} table_scan;

/* Close it even if this fails. */
ROWMILL_MUST_CHECK rowmill_status table_scan_open(table_scan *tables, rowmill_scan *owner,
                                                  rowmill_error *error);

/* Gives the owner the figures and warnings so far. Returns `status`, unless memory runs out. */
ROWMILL_MUST_CHECK rowmill_status table_scan_report(const table_scan *tables, rowmill_status status,
                                                    rowmill_error *error);

/* Accepts a zeroed struct. */
void table_scan_close(table_scan *tables);

#endif
