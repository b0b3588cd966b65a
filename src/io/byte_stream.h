/* A sequential stream of bytes, with look-ahead. A decoder is a stream that reads from an inner
 * stream, so streams form a stack. Only one thread at a time may use a stream. */
#ifndef IO_BYTE_STREAM_H
#define IO_BYTE_STREAM_H

#include "base/buffer.h"

enum { MIN_PULL_SIZE = 64 };

/* A read returns this, and sets no error, where a pipe has paused: see file/pipe_spool.h. Reading
 * again waits for more. It never leaves the library. */
#define INPUT_PAUSED ((rowmill_status)15)

typedef struct byte_stream byte_stream;

/* Each kind of stream is a struct, allocated with calloc, that has this as its first member. */
struct byte_stream {
    /* Produces the next bytes and sets `got`, which is 0 on entry and stays 0 only at the end or on
     * failure. It returns the bytes that are available, without waiting to fill `out`. `capacity`
     * is at least MIN_PULL_SIZE and fits in 31 bits. */
    rowmill_status (*pull)(byte_stream *self, char *out, size_t capacity, size_t *got,
                           rowmill_error *error);
    /* Frees what the stream owns, but not the struct. May be NULL. */
    void (*close)(byte_stream *self);
    byte_stream *inner; /* Is closed together with this stream. May be NULL. */

    int64_t position;  /* The offset of the next byte to be read or skipped. */
    byte_buffer ahead; /* Bytes that were pulled for a peek. */
    size_t ahead_used; /* How many of those have since been read or skipped. */
    size_t pull_size;  /* Starts small, so that peeking at the start of a file is cheap. */
    bool has_ended;
    bool ignores_pauses; /* Its reader could not go on after INPUT_PAUSED. */
    /* A pause or a failure that was met too early to report. The next pull reports it. */
    rowmill_status owed;
    rowmill_error owed_error;
};

/* Sets `bytes` to at least `wanted` bytes, or all that are left, without consuming them. They stay
 * valid until the next call other than byte_stream_skip. */
ROWMILL_MUST_CHECK rowmill_status byte_stream_peek(byte_stream *stream, size_t wanted,
                                                   rowmill_text *bytes, rowmill_error *error);

/* The same, for recognizing a stream by its first bytes. At a pause it gives fewer, if they are
 * enough to tell. */
ROWMILL_MUST_CHECK rowmill_status byte_stream_peek_start(byte_stream *stream, size_t wanted,
                                                         rowmill_text *bytes, rowmill_error *error);

/* The same, for bytes that are not needed yet. It gives fewer at a pause or a failure, which is
 * reported only to the read that gets that far. */
rowmill_text byte_stream_look_ahead(byte_stream *stream, size_t wanted);

/* Consumes bytes that a peek has returned. */
void byte_stream_skip(byte_stream *stream, size_t size);

/* Reads at least one byte, unless the stream has ended. */
ROWMILL_MUST_CHECK rowmill_status byte_stream_read(byte_stream *stream, char *out, size_t capacity,
                                                   size_t *got, rowmill_error *error);

/* Moves to `position`. The stream's pull function must be able to start at any offset. */
void byte_stream_seek(byte_stream *stream, int64_t position);

/* Returns the offset at which the next pull starts. */
static inline int64_t byte_stream_pull_position(const byte_stream *stream)
{
    return stream->position + (int64_t)(stream->ahead.size - stream->ahead_used);
}

/* Makes `outer` read from the stream at `top`, and makes it the new top of the stack. */
static inline void byte_stream_push(byte_stream **top, byte_stream *outer)
{
    outer->inner = *top;
    *top = outer;
}

/* Closes and frees the stream and all the streams below it. Accepts NULL. */
void byte_stream_close(byte_stream *stream);

#endif
