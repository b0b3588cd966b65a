/* Saved schemas for related tables. Such a file has the nested schema that the tables are split
 * from, and beside it the names of the tables and the order of their columns. */
#ifndef EXEC_TABLES_TABLE_SCHEMAS_H
#define EXEC_TABLES_TABLE_SCHEMAS_H

#include "exec/scan/scan.h"
#include "table/related/layout.h"

/* Fails if `schema` describes other rows than those of `root_table`. */
ROWMILL_MUST_CHECK rowmill_status tables_check_schema(const rowmill_options *options,
                                                      const char *root_table, rowmill_error *error);

/* If `save_schema` is set, saves the layout with which a read has succeeded. */
ROWMILL_MUST_CHECK rowmill_status tables_save_schema(const rowmill_scan *scan,
                                                     const table_layout *layout,
                                                     rowmill_error *error);

#endif
