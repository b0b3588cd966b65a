/* Turning a chunk that is already in the file back into fragments. */
#ifndef WRITE_PARQUET_READ_BACK_H
#define WRITE_PARQUET_READ_BACK_H

#include "write/parquet/chunk.h"

/* The values can be read for a column of integers or decimals. Without them, the fragments have
 * the true levels, but count every entry as a null. */
typedef enum { READ_LEVELS, READ_LEVELS_AND_VALUES } read_back_extent;

/* Adds a fragment to `out` for each data page. */
ROWMILL_MUST_CHECK rowmill_status chunk_read_back(
    parquet_encoder *encoder, const parquet_options *options, const parquet_output *output,
    const parquet_field *column, const column_chunk *chunk, read_back_extent extent,
    fragment_list *out, rowmill_error *error);

/* The error for bytes that are not as they were written. */
rowmill_status read_back_error(const parquet_field *column, rowmill_error *error);

#endif
