/* The Arrow C stream interface over anything that supplies batches. */
#ifndef EXEC_API_ARROW_STREAM_H
#define EXEC_API_ARROW_STREAM_H

#include "table/batch/output_schema.h"

typedef struct {
    void *context;
    const output_field *row;

    /* Leaves `array` released at the end. It is not called again after that or a failure. */
    rowmill_status (*next)(void *context, struct ArrowArray *array, rowmill_error *error);
    void (*release)(void *context);
} batch_supplier;

/* The stream releases the supplier. If this fails, the supplier is released at once. */
ROWMILL_MUST_CHECK rowmill_status arrow_stream_make(const batch_supplier *supplier,
                                                    struct ArrowArrayStream *stream,
                                                    rowmill_error *error);

#endif
