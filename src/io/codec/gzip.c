#include "io/codec/gzip.h"

#include <stdlib.h>

#include "base/error.h"
#include "io/codec/detect.h"
#include "io/codec/inflate.h"

typedef struct {
    byte_stream base;
    inflater *state;
    bool is_in_member;
    bool has_more_output; /* The last run stopped for want of room, so it needs no new input. */
} gzip_reader;

/* Leaves `is_in_member` false at the end of the input. */
static rowmill_status begin_member(gzip_reader *gzip, rowmill_error *error)
{
    byte_stream *inner = gzip->base.inner;
    rowmill_text rest;
    rowmill_status status = byte_stream_peek(inner, 1, &rest, error);
    if (status != ROWMILL_OK)
        return status;
    if (rest.size == 0 && inner->position == 0)
        return packing_cut_short(PACKING_GZIP, error);
    if (!text_starts_with(rest, TEXT("\x1F")))
        return packing_check_end(PACKING_GZIP, TEXT(""), inner, error);
    inflater_begin_member(gzip->state);
    gzip->is_in_member = true;
    return ROWMILL_OK;
}

static rowmill_status inflate_some(gzip_reader *gzip, char *out, size_t capacity, size_t *got,
                                   rowmill_error *error)
{
    byte_stream *inner = gzip->base.inner;
    rowmill_text input;
    rowmill_status status = byte_stream_peek(inner, gzip->has_more_output ? 0 : 1, &input, error);
    if (status != ROWMILL_OK)
        return status;
    size_t used;
    size_t made;
    inflate_result result = inflater_run(gzip->state, input, &used, out, capacity, &made);
    byte_stream_skip(inner, used);
    if (result == INFLATE_OUT_OF_MEMORY)
        return error_out_of_memory(error);
    if (result == INFLATE_BAD_CHECKSUM)
        return packing_damaged(PACKING_GZIP, "its checksum does not match", error);
    if (result == INFLATE_BAD_DATA)
        return packing_damaged(PACKING_GZIP, "it cannot be decoded", error);
    if (result == INFLATE_GOES_ON && made == 0 && used == 0 && !gzip->has_more_output)
        return packing_cut_short(PACKING_GZIP, error);
    gzip->is_in_member = result == INFLATE_GOES_ON;
    gzip->has_more_output = gzip->is_in_member && made == capacity;
    *got = made;
    return ROWMILL_OK;
}

static rowmill_status pull_gzip(byte_stream *self, char *out, size_t capacity, size_t *got,
                                rowmill_error *error)
{
    gzip_reader *gzip = (gzip_reader *)self;
    rowmill_status status = ROWMILL_OK;
    while (status == ROWMILL_OK && *got == 0) {
        if (!gzip->is_in_member)
            status = begin_member(gzip, error);
        if (!gzip->is_in_member)
            break;
        status = inflate_some(gzip, out, capacity, got, error);
    }
    return status;
}

static void close_gzip(byte_stream *self)
{
    inflater_free(((gzip_reader *)self)->state);
}

rowmill_status gzip_stack(byte_stream **top, rowmill_error *error)
{
    gzip_reader *gzip = calloc(1, sizeof *gzip);
    if (gzip == NULL)
        return error_out_of_memory(error);
    gzip->base = (byte_stream){.pull = pull_gzip, .close = close_gzip};
    byte_stream_push(top, &gzip->base);
    gzip->state = inflater_new();
    return gzip->state != NULL ? ROWMILL_OK : error_out_of_memory(error);
}
