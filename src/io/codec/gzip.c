#include "io/codec/gzip.h"

#include <stdlib.h>

#include "base/error.h"
#include "io/codec/detect.h"
#include "io/codec/inflate.h"

typedef enum {
    BETWEEN_MEMBERS,
    NEEDS_INPUT,
    HAS_OUTPUT /* The last call filled its output, so the next may need no new input. */
} gzip_phase;

typedef struct {
    byte_stream base;
    inflater *state;
    gzip_phase phase;
} gzip_stream;

/* Starts the next member. At the end of the input, the phase stays BETWEEN_MEMBERS. */
static rowmill_status begin_member(gzip_stream *gzip, rowmill_error *error)
{
    byte_stream *inner = gzip->base.inner;
    rowmill_text rest;
    rowmill_status status = byte_stream_peek(inner, 1, &rest, error);
    if (status != ROWMILL_OK)
        return status;
    if (rest.size == 0 && inner->position == 0)
        return container_fail_as_truncated(CONTAINER_GZIP, error);
    if (!text_starts_with(rest, TEXT("\x1F")))
        return container_check_end(CONTAINER_GZIP, TEXT(""), inner, error);
    inflater_begin_member(gzip->state);
    gzip->phase = NEEDS_INPUT;
    return ROWMILL_OK;
}

static rowmill_status inflate_some(gzip_stream *gzip, char *out, size_t capacity, size_t *got,
                                   rowmill_error *error)
{
    byte_stream *inner = gzip->base.inner;
    rowmill_text input;
    rowmill_status status =
        byte_stream_peek(inner, gzip->phase == NEEDS_INPUT ? 1 : 0, &input, error);
    if (status != ROWMILL_OK)
        return status;
    size_t used;
    size_t produced;
    inflate_result result = inflater_run(gzip->state, input, &used, out, capacity, &produced);
    byte_stream_skip(inner, used);
    if (result == INFLATE_OUT_OF_MEMORY)
        return error_out_of_memory(error);
    if (result == INFLATE_BAD_CHECKSUM)
        return container_fail_as_corrupt(CONTAINER_GZIP, "its checksum does not match", error);
    if (result == INFLATE_BAD_DATA)
        return container_fail_as_corrupt(CONTAINER_GZIP, "it cannot be decoded", error);
    if (result == INFLATE_CONTINUES && produced == 0 && used == 0 && gzip->phase == NEEDS_INPUT)
        return container_fail_as_truncated(CONTAINER_GZIP, error);
    if (result == INFLATE_MEMBER_ENDED)
        gzip->phase = BETWEEN_MEMBERS;
    else
        gzip->phase = produced == capacity ? HAS_OUTPUT : NEEDS_INPUT;
    *got = produced;
    return ROWMILL_OK;
}

static rowmill_status pull_gzip(byte_stream *self, char *out, size_t capacity, size_t *got,
                                rowmill_error *error)
{
    gzip_stream *gzip = (gzip_stream *)self;
    rowmill_status status = ROWMILL_OK;
    while (status == ROWMILL_OK && *got == 0) {
        if (gzip->phase == BETWEEN_MEMBERS)
            status = begin_member(gzip, error);
        if (gzip->phase == BETWEEN_MEMBERS)
            break;
        status = inflate_some(gzip, out, capacity, got, error);
    }
    return status;
}

static void close_gzip(byte_stream *self)
{
    inflater_free(((gzip_stream *)self)->state);
}

rowmill_status gzip_push_decoder(byte_stream **top, rowmill_error *error)
{
    gzip_stream *gzip = calloc(1, sizeof *gzip);
    if (gzip == NULL)
        return error_out_of_memory(error);
    gzip->base = (byte_stream){.pull = pull_gzip, .close = close_gzip};
    byte_stream_push(top, &gzip->base);
    gzip->state = inflater_new();
    return gzip->state != NULL ? ROWMILL_OK : error_out_of_memory(error);
}
