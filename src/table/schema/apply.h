/* Giving a builder the columns of a schema.
 *
 * The builder is widened just as if it had been given the rows that the schema came from. Names are
 * resolved under the builder's own plan, which need not be the schema's. */
#ifndef TABLE_SCHEMA_APPLY_H
#define TABLE_SCHEMA_APPLY_H

#include "table/row/builder.h"
#include "table/schema/schema.h"

/* Makes a builder that starts with the columns, the warnings and the buffer sizes of `schema`, or
 * with none if that is NULL. */
ROWMILL_MUST_CHECK rowmill_status builder_from_schema(const builder_settings *settings,
                                                      const table_schema *schema,
                                                      rowmill_builder **builder,
                                                      rowmill_error *error);

/* Adds the schema's columns to a builder that has no rows, and takes over their buffer sizes. After
 * a limit error, the builder keeps the columns that fitted. */
ROWMILL_MUST_CHECK rowmill_status builder_apply_schema(rowmill_builder *builder,
                                                       const table_schema *schema,
                                                       rowmill_error *error);

/* Takes over only the buffer sizes, for the columns that both have. */
void builder_apply_sizes(rowmill_builder *builder, const table_schema *schema);

/* Makes maps of the wide structs of a builder that has no rows, because its input has more columns
 * than the plan allows. Returns whether there were any. See table/column/wide_structs.h. */
bool builder_infer_maps(rowmill_builder *builder);

#endif
