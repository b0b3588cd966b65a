/* A schema as bytes, for another process that runs the same version of the library. Only what the
 * input showed is written, so the reader merges it under a plan of its own. */
#ifndef TABLE_SCHEMA_SERIALIZE_H
#define TABLE_SCHEMA_SERIALIZE_H

#include "table/schema/schema.h"

/* Appends to `bytes`. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool schema_serialize(const table_schema *schema, byte_buffer *bytes);

/* Returns ROWMILL_PLAN_ERROR if the bytes are not a schema, or if it nests more deeply than a
 * builder with this `max_depth` can. */
ROWMILL_MUST_CHECK rowmill_status schema_deserialize(rowmill_text bytes, int64_t max_depth,
                                                     const table_schema **schema);

#endif
