/* Widening a batch to a schema that later rows have changed. */
#ifndef TABLE_BATCH_CAST_H
#define TABLE_BATCH_CAST_H

#include "table/batch/batch.h"
#include "table/schema/schema.h"

/* Converts the batch's columns to the types of `schema`, into which the schema of the batch's own
 * builder must have been merged. New buffers come from `allocator`, which may be NULL.
 * CONVERSION_LOSSY means that some value needs its source text, so the rows must be read again. */
conversion batch_cast(batch *rows, const table_schema *schema, slab_allocator *allocator);

#endif
