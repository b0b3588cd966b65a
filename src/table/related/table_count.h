/* The limit `max_tables`. */
#ifndef TABLE_RELATED_TABLE_COUNT_H
#define TABLE_RELATED_TABLE_COUNT_H

#include "table/schema/schema.h"

/* Fails with ROWMILL_LIMIT_ERROR if the schema makes too many tables. Unless it `is_final`, the
 * lists in a wide JSON object do not count, because more input may turn that into one map. */
ROWMILL_MUST_CHECK rowmill_status schema_check_table_count(const table_schema *schema,
                                                           bool is_final, rowmill_error *error);

#endif
