/* Moving a builder's rows into a batch. */
#ifndef TABLE_BATCH_TAKE_ROWS_H
#define TABLE_BATCH_TAKE_ROWS_H

#include "table/batch/batch.h"

/* Moves the rows out of a builder that has no open row. They came from `input_bytes` of input,
 * which sizes the buffers of the next batch. If `only` is not NULL, just that member of the row is
 * moved. Returns NULL if memory runs out. */
batch *builder_take_rows(rowmill_builder *builder, int64_t input_bytes, column *only);

#endif
