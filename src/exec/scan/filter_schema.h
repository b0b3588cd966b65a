/* Keeps a plan's filter in step with what the input has shown about the filter's own columns. */
#ifndef EXEC_SCAN_FILTER_SCHEMA_H
#define EXEC_SCAN_FILTER_SCHEMA_H

#include "table/schema/schema.h"

/* Makes the filter, if there is one, read its columns as `schema` shows them. The schema must have
 * been resolved under `plan`, and no pass may have started under that. */
ROWMILL_MUST_CHECK rowmill_status filter_follow_schema(table_plan *plan, const table_schema *schema,
                                                       rowmill_error *error);

/* Checks the filter of `known->plan` against `known` and `later` together. If it may have kept
 * other rows than it should, this sets `*columns` to a schema of just its columns, which the caller
 * releases. Otherwise it sets it to NULL. It is a plan error if one of them has become a list. */
ROWMILL_MUST_CHECK rowmill_status filter_find_changes(const table_schema *known,
                                                      const table_schema *later,
                                                      const table_schema **columns,
                                                      rowmill_error *error);

#endif
