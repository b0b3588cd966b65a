#include "exec/api/arrow_stream.h"

#include <errno.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/stack.h"
#include "rowmill/rowmill.h"
#include "table/batch/arrow_export.h"

typedef struct {
    batch_supplier supplier;
    bool has_ended;
    rowmill_error error;
} stream_state;

static int errno_of(const rowmill_error *error)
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

static bool is_deeper_than(const output_field *field, int64_t depth)
{
    for (size_t i = 0; i < field->member_count; i++)
        if (depth == 0 || is_deeper_than(&field->members[i], depth - 1))
            return true;
    return false;
}

/* A stream may be used on a thread with a smaller stack than the one that made it. One level of
 * nesting can be both a list and its struct. */
static bool check_stack(stream_state *state)
{
    if (!is_deeper_than(state->supplier.row, 2 * stack_depth_limit() + 2))
        return true;
    fail_as_too_deep_for_stack(&state->error);
    return false;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema)
{
    stream_state *state = stream->private_data;
    if (!check_stack(state))
        return errno_of(&state->error);
    if (output_field_export(state->supplier.row, schema))
        return 0;
    error_out_of_memory(&state->error);
    return ENOMEM;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *array)
{
    stream_state *state = stream->private_data;
    array->release = NULL;
    if (state->error.status == ROWMILL_OK && !state->has_ended && check_stack(state)) {
        state->error.status = state->supplier.next(state->supplier.context, array, &state->error);
        state->has_ended = array->release == NULL;
    }
    return errno_of(&state->error);
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    const stream_state *state = stream->private_data;
    return state->error.status == ROWMILL_OK ? NULL : state->error.message;
}

static void release(struct ArrowArrayStream *stream)
{
    stream_state *state = stream->private_data;
    state->supplier.release(state->supplier.context);
    free(state);
    stream->release = NULL;
}

rowmill_status arrow_stream_make(const batch_supplier *supplier, struct ArrowArrayStream *stream,
                                 rowmill_error *error)
{
    stream_state *state = calloc(1, sizeof *state);
    if (state == NULL) {
        supplier->release(supplier->context);
        return error_out_of_memory(error);
    }
    state->supplier = *supplier;
    *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, state};
    return ROWMILL_OK;
}

rowmill_status rowmill_stream_error(const struct ArrowArrayStream *stream, rowmill_error *error)
{
    if (stream->release != release)
        return rowmill_error_set(error, ROWMILL_MISUSE,
                                 "the stream is released, or not one of rowmill's");
    const stream_state *state = stream->private_data;
    if (error != NULL && state->error.status != ROWMILL_OK)
        *error = state->error;
    return state->error.status;
}
