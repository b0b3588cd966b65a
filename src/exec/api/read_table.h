/* The part of reading a whole table that related tables share. */
#ifndef EXEC_API_READ_TABLE_H
#define EXEC_API_READ_TABLE_H

#include "exec/scan/scan.h"

typedef struct {
    batch *rows;
    position end;
    int64_t record_count; /* With related tables, one row may hold many records. */
} placed_batch;

typedef ARRAY_OF(placed_batch) batch_list;

/* Reads all rows, cast to scan->binding->full_schema. Call it with scan->lock held. Free the
 * batches even if this fails. */
ROWMILL_MUST_CHECK rowmill_status scan_read_batches(rowmill_scan *scan, batch_list *batches,
                                                    rowmill_error *error);

void batch_list_free(batch_list *batches);

#endif
