#include "io/byte_stream.h"

#include <assert.h>
#include <stdlib.h>

#include "base/error.h"

enum { FIRST_PULL_SIZE = KIB, LAST_PULL_SIZE = 256 * KIB };

static rowmill_text bytes_ahead(const byte_stream *stream)
{
    rowmill_text all = buffer_text(&stream->ahead);
    return (rowmill_text){all.data + stream->ahead_used, all.size - stream->ahead_used};
}

static rowmill_status pull(byte_stream *stream, char *out, size_t capacity, size_t *got,
                           rowmill_error *error)
{
    *got = 0;
    if (stream->has_ended)
        return ROWMILL_OK;
    rowmill_status status = stream->owed;
    stream->owed = ROWMILL_OK;
    if (status == ROWMILL_OK)
        status = stream->pull(stream, out, MIN(capacity, (size_t)INT32_MAX), got, error);
    else if (status != INPUT_PAUSED && error != NULL)
        *error = stream->owed_error;
    while (status == INPUT_PAUSED && stream->ignores_pauses)
        status = stream->pull(stream, out, MIN(capacity, (size_t)INT32_MAX), got, error);
    assert(*got <= capacity);
    stream->has_ended = status == ROWMILL_OK && *got == 0;
    return status;
}

static rowmill_status pull_ahead(byte_stream *stream, size_t wanted, rowmill_error *error)
{
    byte_buffer *ahead = &stream->ahead;
    /* Waiting until half is used keeps the cost of moving linear, however far a peek reaches. */
    if (stream->ahead_used > 0 && stream->ahead_used >= ahead->size / 2) {
        buffer_remove(ahead, 0, stream->ahead_used);
        stream->ahead_used = 0;
    }
    stream->pull_size = MIN(MAX(4 * stream->pull_size, FIRST_PULL_SIZE), LAST_PULL_SIZE);
    size_t capacity = MAX(stream->pull_size, wanted - bytes_ahead(stream).size);
    if (!buffer_reserve(ahead, capacity))
        return error_out_of_memory(error);
    size_t got;
    rowmill_status status = pull(stream, ahead->data + ahead->size, capacity, &got, error);
    ahead->size += got;
    return status;
}

rowmill_status byte_stream_peek(byte_stream *stream, size_t wanted, rowmill_text *bytes,
                                rowmill_error *error)
{
    rowmill_status status = ROWMILL_OK;
    while (status == ROWMILL_OK && bytes_ahead(stream).size < wanted && !stream->has_ended)
        status = pull_ahead(stream, wanted, error);
    *bytes = bytes_ahead(stream);
    return status;
}

rowmill_status byte_stream_peek_start(byte_stream *stream, size_t wanted, rowmill_text *bytes,
                                      rowmill_error *error)
{
    enum { LONGEST_SIGNATURE = 10 };
    for (;;) {
        rowmill_status status = byte_stream_peek(stream, wanted, bytes, error);
        if (status != INPUT_PAUSED)
            return status;
        if (bytes->size >= LONGEST_SIGNATURE || memchr(bytes->data, '\n', bytes->size) != NULL) {
            stream->owed = INPUT_PAUSED;
            return ROWMILL_OK;
        }
    }
}

rowmill_text byte_stream_look_ahead(byte_stream *stream, size_t wanted)
{
    rowmill_text bytes = bytes_ahead(stream);
    if (stream->owed != ROWMILL_OK)
        return bytes;
    rowmill_status status = byte_stream_peek(stream, wanted, &bytes, &stream->owed_error);
    if (status != ROWMILL_OK)
        stream->owed = status;
    return bytes;
}

void byte_stream_skip(byte_stream *stream, size_t size)
{
    assert(size <= stream->ahead.size - stream->ahead_used);
    stream->ahead_used += size;
    stream->position += (int64_t)size;
}

rowmill_status byte_stream_read(byte_stream *stream, char *out, size_t capacity, size_t *got,
                                rowmill_error *error)
{
    if (bytes_ahead(stream).size == 0 && capacity >= MIN_PULL_SIZE) {
        rowmill_status status = pull(stream, out, capacity, got, error);
        stream->position += (int64_t)*got;
        return status;
    }
    rowmill_text bytes;
    rowmill_status status = byte_stream_peek(stream, 1, &bytes, error);
    *got = MIN(bytes.size, capacity);
    memcpy(out, bytes.data, *got);
    byte_stream_skip(stream, *got);
    return status;
}

void byte_stream_seek(byte_stream *stream, int64_t position)
{
    stream->position = position;
    stream->ahead.size = 0;
    stream->ahead_used = 0;
    stream->pull_size = 0;
    stream->has_ended = false;
}

void byte_stream_close(byte_stream *stream)
{
    while (stream != NULL) {
        byte_stream *inner = stream->inner;
        if (stream->close != NULL)
            stream->close(stream);
        buffer_free(&stream->ahead);
        free(stream);
        stream = inner;
    }
}
