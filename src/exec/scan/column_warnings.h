/* The warnings that follow from a schema: about columns that stay text, and about those whose
 * values may not mean what they were read as. */
#ifndef EXEC_SCAN_COLUMN_WARNINGS_H
#define EXEC_SCAN_COLUMN_WARNINGS_H

#include "exec/input/scan_config.h"
#include "table/schema/schema.h"

/* Adds them to `warnings`. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool add_column_warnings(warning_list *warnings, const table_schema *schema,
                                            const scan_config *config);

#endif
