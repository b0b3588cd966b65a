#include "exec/api/arrow_stream.h"

#include <errno.h>
#include <stdlib.h>

#include "base/error.h"
#include "rowmill/rowmill.h"

typedef struct {
    batch_supplier supplier;
    bool has_ended;
    rowmill_error error;
} arrow_stream;

static int code_of(const rowmill_error *error)
{
    switch (error->status) {
    case ROWMILL_OK:
        return 0;
    case ROWMILL_OUT_OF_MEMORY:
        return ENOMEM;
    case ROWMILL_IO_ERROR:
        return EIO;
    case ROWMILL_CANCELLED:
        return ECANCELED;
    default:
        return EINVAL;
    }
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema)
{
    arrow_stream *self = stream->private_data;
    if (output_field_export(self->supplier.row, schema))
        return 0;
    error_out_of_memory(&self->error);
    return ENOMEM;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *array)
{
    arrow_stream *self = stream->private_data;
    array->release = NULL;
    if (self->error.status == ROWMILL_OK && !self->has_ended) {
        self->error.status = self->supplier.next(self->supplier.context, array, &self->error);
        self->has_ended = array->release == NULL;
    }
    return code_of(&self->error);
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    const arrow_stream *self = stream->private_data;
    return self->error.status == ROWMILL_OK ? NULL : self->error.message;
}

static void release(struct ArrowArrayStream *stream)
{
    arrow_stream *self = stream->private_data;
    self->supplier.release(self->supplier.context);
    free(self);
    stream->release = NULL;
}

rowmill_status arrow_stream_make(const batch_supplier *supplier, struct ArrowArrayStream *stream,
                                 rowmill_error *error)
{
    arrow_stream *self = calloc(1, sizeof *self);
    if (self == NULL) {
        supplier->release(supplier->context);
        return error_out_of_memory(error);
    }
    self->supplier = *supplier;
    *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, self};
    return ROWMILL_OK;
}

rowmill_status rowmill_stream_error(const struct ArrowArrayStream *stream, rowmill_error *error)
{
    if (stream->release != release)
        return rowmill_error_set(error, ROWMILL_MISUSE,
                                 "the stream is released, or not one of rowmill's");
    const arrow_stream *self = stream->private_data;
    if (error != NULL && self->error.status != ROWMILL_OK)
        *error = self->error;
    return self->error.status;
}
