#include "exec/api/batch_size.h"

#include <stdlib.h>

#include "base/error.h"
#include "io/byte_stream.h"
#include "table/batch/arrow_append.h"
#include "table/batch/arrow_export.h"

typedef struct {
    batch_supplier inner;
    int64_t size;
    struct ArrowSchema schema;
    struct ArrowArray source; /* The inner supplier's latest batch, until all of it is taken. */
    int64_t taken;
    struct ArrowArray next; /* The batch that is being filled. */
    bool has_ended;
    rowmill_error failure; /* It is reported after the rows that came before it. */
} batch_resizer;

static void release_array(struct ArrowArray *array)
{
    if (array->release != NULL)
        array->release(array);
}

static rowmill_status take_rows(batch_resizer *self, rowmill_error *error)
{
    int64_t count = MIN(self->size - self->next.length, self->source.length - self->taken);
    rowmill_status status = arrow_array_append(&self->next, &self->source, self->taken, count);
    if (status == ROWMILL_LIMIT_ERROR)
        return rowmill_error_set(error, status,
                                 "a column of one batch would pass Arrow's limit of 2 GiB of text, "
                                 "or as many items (lower batch_size)");
    if (status != ROWMILL_OK)
        return error_out_of_memory(error);
    self->taken += count;
    if (self->taken == self->source.length) {
        release_array(&self->source);
        self->taken = 0;
    }
    return ROWMILL_OK;
}

static rowmill_status next_batch(void *context, struct ArrowArray *array, rowmill_error *error)
{
    batch_resizer *self = context;
    if (self->next.release == NULL && !arrow_array_start(&self->schema, &self->next))
        return error_out_of_memory(error);
    while (self->next.length < self->size && !self->has_ended) {
        if (self->source.release != NULL) {
            rowmill_status status = take_rows(self, error);
            if (status != ROWMILL_OK)
                return status;
            continue;
        }
        rowmill_status status =
            self->inner.next(self->inner.context, &self->source, &self->failure);
        if (status == INPUT_PAUSED)
            return status;
        self->failure.status = status;
        self->has_ended = self->source.release == NULL;
    }
    if (self->next.length > 0) {
        *array = self->next;
        self->next.release = NULL;
        return ROWMILL_OK;
    }
    if (self->failure.status != ROWMILL_OK)
        *error = self->failure;
    return self->failure.status;
}

static void release(void *context)
{
    batch_resizer *self = context;
    release_array(&self->source);
    release_array(&self->next);
    self->schema.release(&self->schema);
    self->inner.release(self->inner.context);
    free(self);
}

rowmill_status supplier_resize_batches(batch_supplier *supplier, int64_t size, rowmill_error *error)
{
    batch_resizer *self = calloc(1, sizeof *self);
    if (self == NULL || !output_field_export(supplier->row, &self->schema)) {
        free(self);
        supplier->release(supplier->context);
        return error_out_of_memory(error);
    }
    self->inner = *supplier;
    self->size = size;
    *supplier = (batch_supplier){self, supplier->row, next_batch, release};
    return ROWMILL_OK;
}
