/* Making a schema from the columns that a builder has at the moment. */
#ifndef TABLE_SCHEMA_SNAPSHOT_H
#define TABLE_SCHEMA_SNAPSHOT_H

#include "table/schema/schema.h"

/* The schema may outlive the builder, but not its plan. If `only` is not NULL, the schema's row has
 * just that field of the builder's row. Returns NULL if memory runs out. */
const table_schema *schema_of_builder(const rowmill_builder *builder, const column *only);

/* Whether users can see a field of a struct, provided that they can see the struct. */
bool column_is_in_output(const column *field);

#endif
