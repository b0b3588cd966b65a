/* The warnings that follow from a schema: about columns that stay text, and about those whose
 * values may not mean what they were read as. */
#ifndef EXEC_SCAN_COLUMN_WARNINGS_H
#define EXEC_SCAN_COLUMN_WARNINGS_H

#include "exec/input/scan_config.h"
#include "table/schema/schema.h"

/* Adds them to `warnings`. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool add_column_warnings(warning_list *warnings, const table_schema *schema,
                                            const scan_config *config);

/* If the column lacks a type only because of its first_misfit and a few others, this returns the
 * names of the options that cure that, with commas between them. Otherwise it returns NULL. */
const char *column_misfit_cure(const schema_column *field);

#endif
