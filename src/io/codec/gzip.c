#include "io/codec/gzip.h"

#include "base/error.h"
#include "io/codec/inflate.h"

typedef struct {
    unit_decoder base;
    inflater *state;
} gzip_decoder;

static rowmill_status seek_member(unit_decoder *self, bool *has_unit, rowmill_error *error)
{
    rowmill_text rest;
    rowmill_status status = byte_stream_peek(self->input, 1, &rest, error);
    if (status != ROWMILL_OK)
        return status;
    if (rest.size == 0 && self->input->position == 0)
        return container_fail_as_truncated(CONTAINER_GZIP, error);
    *has_unit = text_starts_with(rest, TEXT("\x1F"));
    return *has_unit ? ROWMILL_OK : container_check_end(CONTAINER_GZIP, self->input, error);
}

static rowmill_status begin_member(unit_decoder *self, rowmill_error *error)
{
    gzip_decoder *gzip = (gzip_decoder *)self;
    if (gzip->state == NULL && (gzip->state = inflater_new()) == NULL)
        return error_out_of_memory(error);
    inflater_begin_member(gzip->state);
    return ROWMILL_OK;
}

static rowmill_status inflate_some(unit_decoder *self, char *out, size_t capacity, size_t *got,
                                   rowmill_error *error)
{
    rowmill_text input;
    rowmill_status status = byte_stream_peek(self->input, !self->has_output, &input, error);
    if (status != ROWMILL_OK)
        return status;
    input.size = MIN(input.size, UNIT_INPUT_STEP);
    size_t used;
    inflate_result result =
        inflater_run(((gzip_decoder *)self)->state, input, &used, out, capacity, got);
    byte_stream_skip(self->input, used);
    if (result == INFLATE_OUT_OF_MEMORY)
        return error_out_of_memory(error);
    if (result == INFLATE_BAD_CHECKSUM)
        return container_fail_as_corrupt(CONTAINER_GZIP, "its checksum does not match", error);
    if (result == INFLATE_BAD_DATA)
        return container_fail_as_corrupt(CONTAINER_GZIP, "it cannot be decoded", error);
    if (result == INFLATE_CONTINUES && *got == 0 && used == 0 && !self->has_output)
        return container_fail_as_truncated(CONTAINER_GZIP, error);
    self->is_in_unit = result != INFLATE_MEMBER_ENDED;
    return ROWMILL_OK;
}

static void close_gzip(unit_decoder *self)
{
    inflater_free(((gzip_decoder *)self)->state);
}

/* The signature has only three bytes, so the flags after it are checked too. */
static size_t guess_member(const unit_decoder *self, rowmill_text bytes)
{
    enum { RESERVED_FLAGS = 0xE0 };
    (void)self;
    const char *end = bytes.data + bytes.size;
    for (const char *at = bytes.data; (at = memchr(at, 0x1F, (size_t)(end - at))) != NULL; at++)
        if (end - at >= 4 && memcmp(at, "\x1F\x8B\x08", 3) == 0 && (at[3] & RESERVED_FLAGS) == 0)
            return (size_t)(at - bytes.data);
    return bytes.size;
}

const unit_codec GZIP_CODEC = {.decoder_size = sizeof(gzip_decoder),
                               .seek = seek_member,
                               .begin = begin_member,
                               .step = inflate_some,
                               .close = close_gzip,
                               .guess_start = guess_member,
                               .min_threads = 2};
