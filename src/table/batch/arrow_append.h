/* An ArrowArray that grows by copying ranges of rows from exported batches. */
#ifndef TABLE_BATCH_ARROW_APPEND_H
#define TABLE_BATCH_ARROW_APPEND_H

#include "rowmill/common.h"

/* Makes an empty array of a schema from output_field_export. Returns false if memory runs out.
 * Release the array in either case, unless its `release` is NULL. */
ROWMILL_MUST_CHECK bool arrow_array_start(const struct ArrowSchema *schema,
                                          struct ArrowArray *array);

/* `from` must have the same schema. It returns ROWMILL_LIMIT_ERROR if 32-bit offsets would
 * overflow. After a failure the array can only be released. */
ROWMILL_MUST_CHECK rowmill_status arrow_array_append(struct ArrowArray *array,
                                                     const struct ArrowArray *from, int64_t start,
                                                     int64_t count);

#endif
