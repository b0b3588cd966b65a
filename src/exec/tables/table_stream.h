/* Reading related tables within bounded memory. The stream goes in rounds: each takes one segment
 * of a pass, and splits it into the next rows of every table. */
#ifndef EXEC_TABLES_TABLE_STREAM_H
#define EXEC_TABLES_TABLE_STREAM_H

#include "exec/tables/table_scan.h"
#include "table/related/split.h"

/* Set `tables`, and zero the rest. The struct must not move. */
typedef struct {
    table_scan *tables;
    table_splitter splitter; /* It holds the rows of the latest round. */
    bool has_ended;          /* That round was the last. */

    read_pass *pass;
    plan_binding *binding; /* The scan's, when the pass began. */
    unsigned version;      /* Of the pass's schema, when the splitter got its layout. */
    late_values late;
    const table_schema *learnt; /* What abandoned passes have shown, or NULL. */
    int64_t abandoned_bytes;
} table_stream;

/* Makes the next round. ROWMILL_WIDENED means that the earlier rounds must be discarded, and that
 * the next will be the first again. */
ROWMILL_MUST_CHECK rowmill_status table_stream_next(table_stream *stream, rowmill_error *error);

/* Starts again, for a consumer that cannot follow a change of schema. It returns ROWMILL_WIDENED
 * unless it fails. */
ROWMILL_MUST_CHECK rowmill_status table_stream_restart(table_stream *stream, rowmill_error *error);

void table_stream_free(table_stream *stream);

#endif
