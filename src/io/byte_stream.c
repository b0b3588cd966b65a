#include "io/byte_stream.h"

#include <stdlib.h>

#include "base/error.h"

enum { FIRST_PULL_SIZE = KIB, LAST_PULL_SIZE = 256 * KIB };

static rowmill_text bytes_ahead(const byte_stream *input)
{
    rowmill_text all = buffer_text(&input->ahead);
    return (rowmill_text){all.data + input->ahead_used, all.size - input->ahead_used};
}

static rowmill_status pull(byte_stream *input, char *out, size_t capacity, size_t *got,
                           rowmill_error *error)
{
    *got = 0;
    if (input->has_ended)
        return ROWMILL_OK;
    rowmill_status status = input->pull(input, out, MIN(capacity, (size_t)INT32_MAX), got, error);
    input->has_ended = status == ROWMILL_OK && *got == 0;
    return status;
}

static rowmill_status pull_ahead(byte_stream *input, size_t wanted, rowmill_error *error)
{
    byte_buffer *ahead = &input->ahead;
    if (input->ahead_used > 0) {
        ahead->size -= input->ahead_used;
        memmove(ahead->data, ahead->data + input->ahead_used, ahead->size);
        input->ahead_used = 0;
    }
    input->pull_size = MIN(MAX(4 * input->pull_size, FIRST_PULL_SIZE), LAST_PULL_SIZE);
    size_t capacity = MAX(input->pull_size, wanted - ahead->size);
    if (!buffer_reserve(ahead, capacity))
        return error_out_of_memory(error);
    size_t got;
    rowmill_status status = pull(input, ahead->data + ahead->size, capacity, &got, error);
    ahead->size += got;
    return status;
}

rowmill_status byte_stream_peek(byte_stream *input, size_t wanted, rowmill_text *bytes,
                                rowmill_error *error)
{
    rowmill_status status = ROWMILL_OK;
    while (status == ROWMILL_OK && bytes_ahead(input).size < wanted && !input->has_ended)
        status = pull_ahead(input, wanted, error);
    *bytes = bytes_ahead(input);
    return status;
}

void byte_stream_skip(byte_stream *input, size_t size)
{
    input->ahead_used += size;
    input->position += (int64_t)size;
}

rowmill_status byte_stream_read(byte_stream *input, char *out, size_t capacity, size_t *got,
                                rowmill_error *error)
{
    if (bytes_ahead(input).size == 0 && capacity >= MIN_PULL_SIZE) {
        rowmill_status status = pull(input, out, capacity, got, error);
        input->position += (int64_t)*got;
        return status;
    }
    rowmill_text bytes;
    rowmill_status status = byte_stream_peek(input, 1, &bytes, error);
    *got = MIN(bytes.size, capacity);
    memcpy(out, bytes.data, *got);
    byte_stream_skip(input, *got);
    return status;
}

void byte_stream_seek(byte_stream *input, int64_t position)
{
    input->position = position;
    input->ahead.size = 0;
    input->ahead_used = 0;
    input->pull_size = 0;
    input->has_ended = false;
}

void byte_stream_close(byte_stream *input)
{
    while (input != NULL) {
        byte_stream *inner = input->inner;
        if (input->close != NULL)
            input->close(input);
        buffer_free(&input->ahead);
        free(input);
        input = inner;
    }
}
