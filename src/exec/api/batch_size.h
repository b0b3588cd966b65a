/* The option `batch_size`. A pass cuts its batches by bytes of input, so their rows are copied into
 * batches of the size that was asked for. */
#ifndef EXEC_API_BATCH_SIZE_H
#define EXEC_API_BATCH_SIZE_H

#include "exec/api/arrow_stream.h"

/* Replaces the supplier with one whose batches have `size` rows, except for the last before the end
 * or a failure. If this fails, the supplier is released. */
ROWMILL_MUST_CHECK rowmill_status supplier_resize_batches(batch_supplier *supplier, int64_t size,
                                                          rowmill_error *error);

#endif
