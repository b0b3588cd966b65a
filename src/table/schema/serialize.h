/* What a builder knows, as bytes for another process that runs the same version of the library. */
#ifndef TABLE_SCHEMA_SERIALIZE_H
#define TABLE_SCHEMA_SERIALIZE_H

#include "table/row/builder.h"
#include "table/schema/merge.h"

/* False if memory runs out. */
ROWMILL_MUST_CHECK bool builder_save_schema(const rowmill_builder *builder, byte_buffer *saved);

/* The tree for builder_learn_columns, in `memory` and pointing into `saved`. ROWMILL_PLAN_ERROR if
 * the bytes are no saved schema. */
ROWMILL_MUST_CHECK rowmill_status schema_load(rowmill_text saved, int64_t max_depth, arena *memory,
                                              const column **row);

#endif
