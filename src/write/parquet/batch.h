/* The first step of encoding: from an Arrow batch to fragments. */
#ifndef WRITE_PARQUET_BATCH_H
#define WRITE_PARQUET_BATCH_H

#include "write/parquet/fragment.h"

/* Rows few enough for one page of each column. A row group ends only between slices. */
typedef struct {
    int64_t first_row;
    int64_t row_count;
    fragment_list fragments; /* One for each column, or none while it is not encoded. */
} batch_slice;

struct parquet_batch {
    parquet_schema *schema;
    ARRAY_OF(batch_slice) slices;
};

/* Gives the slice its fragments. */
ROWMILL_MUST_CHECK rowmill_status batch_slice_encode(parquet_encoder *encoder,
                                                     const parquet_schema *schema,
                                                     const struct ArrowArray *array,
                                                     batch_slice *slice, rowmill_error *error);

#endif
