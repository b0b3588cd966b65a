/* The errors for a late value that changes the output schema of a stream or a write. */
#ifndef EXEC_STREAM_LATE_CHANGE_H
#define EXEC_STREAM_LATE_CHANGE_H

#include "table/batch/output_schema.h"

/* Returns NULL if no column differs. */
const char *first_changed_column(const output_schema *before, const output_schema *after);

/* These give ROWMILL_WIDENED and ROWMILL_SCHEMA_ERROR. `name` is a column's, or NULL. */
rowmill_status fail_as_widened(const char *name, rowmill_error *error);
rowmill_status fail_as_misfit(const char *name, rowmill_error *error);

#endif
