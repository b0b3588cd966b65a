/* Warnings about the shapes and names that XML has given the columns. They follow from the schema,
 * so they cannot depend on which part of the input was parsed first. */
#ifndef TABLE_SCHEMA_MARKUP_WARNINGS_H
#define TABLE_SCHEMA_MARKUP_WARNINGS_H

#include "table/schema/schema.h"

/* Both return false if memory runs out. */

/* Warns of columns whose inner tags were removed, and of pivoted keys that had to be renamed. */
ROWMILL_MUST_CHECK bool add_markup_warnings(warning_list *warnings, const table_schema *schema);

/* Warns of each entry of `pivot` that gave no field. The schema must be that of the whole input. */
ROWMILL_MUST_CHECK bool add_unused_pivot_warnings(warning_list *warnings,
                                                  const table_schema *schema,
                                                  const rowmill_options *options);

#endif
