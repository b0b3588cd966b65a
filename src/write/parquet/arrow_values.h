/* Gathering the values of an Arrow array, without its nulls, as Parquet stores them. */
#ifndef WRITE_PARQUET_ARROW_VALUES_H
#define WRITE_PARQUET_ARROW_VALUES_H

#include "write/parquet/encoder.h"

/* Gathers the `count` values of the present runs. `shift` is added to a position to index the
 * buffers. The values last as long as the array does, and until the encoder next gathers. */
ROWMILL_MUST_CHECK rowmill_status arrow_values_gather(parquet_encoder *encoder,
                                                      const parquet_field *column,
                                                      const struct ArrowArray *array, int64_t shift,
                                                      const level_runs *runs, size_t count,
                                                      value_list *values, rowmill_error *error);

#endif
