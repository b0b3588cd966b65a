/* What streams and writes share. Both hand rows on before the whole input has been seen, so both
 * must choose a schema to start from, and say so when a late value does not fit it. */
#ifndef EXEC_SCAN_STREAM_SCHEMA_H
#define EXEC_SCAN_STREAM_SCHEMA_H

#include "exec/scan/scan.h"
#include "table/batch/output_schema.h"

/* Whether a prepared scan can be read again under a wider schema. */
bool scan_can_widen(const rowmill_scan *scan);

/* Gives the schema from which a pass that may widen it starts. Release `*schema`, which starts as
 * NULL, even if this fails. */
ROWMILL_MUST_CHECK rowmill_status scan_infer_widening_start(rowmill_scan *scan,
                                                            const table_schema **schema,
                                                            rowmill_error *error);

/* Returns the settings of a pass that gives one batch at a time. */
pass_settings scan_stream_settings(const rowmill_scan *scan, const table_schema *schema,
                                   bool may_widen);

/* The rest need no lock. */

/* Returns NULL if no column differs. */
const char *first_changed_column(const output_schema *before, const output_schema *after);

/* These give ROWMILL_WIDENED and ROWMILL_SCHEMA_ERROR. `name` is a column's, or NULL. */
rowmill_status fail_as_widened(const char *name, rowmill_error *error);
rowmill_status fail_as_misfit(const char *name, rowmill_error *error);

#endif
