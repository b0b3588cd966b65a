/* Bytes that come in order, with look-ahead. Decoders are readers stacked on other readers. */
#ifndef IO_BYTE_STREAM_H
#define IO_BYTE_STREAM_H

#include "base/buffer.h"

enum { MIN_PULL_SIZE = 64 };

typedef struct byte_stream byte_stream;

/* The first member of each kind of reader, which calloc allocates. */
struct byte_stream {
    /* Sets `got`, which starts as 0 and stays so only at the end or on failure. Gives what it has
     * and does not wait for more. `capacity` is at least MIN_PULL_SIZE and fits 31 bits. */
    rowmill_status (*pull)(byte_stream *self, char *out, size_t capacity, size_t *got,
                           rowmill_error *error);
    void (*close)(byte_stream *self); /* Frees what the kind owns, but not itself. May be NULL. */
    byte_stream *inner;               /* Closed with it. May be NULL. */

    int64_t position; /* Of the next byte that is read or skipped. */
    byte_buffer ahead;
    size_t ahead_used;
    size_t pull_size; /* Grows, so that a glance at a file costs little. */
    bool has_ended;
};

/* Shows at least `wanted` bytes, or all that are left. They stay valid until the next call that is
 * not byte_stream_skip. */
ROWMILL_MUST_CHECK rowmill_status byte_stream_peek(byte_stream *input, size_t wanted,
                                                   rowmill_text *bytes, rowmill_error *error);

/* Passes over bytes that a peek has shown. */
void byte_stream_skip(byte_stream *input, size_t size);

/* Gives at least one byte, or none at the end. */
ROWMILL_MUST_CHECK rowmill_status byte_stream_read(byte_stream *input, char *out, size_t capacity,
                                                   size_t *got, rowmill_error *error);

/* Makes `position` the next byte, for a reader whose pull can start anywhere. */
void byte_stream_seek(byte_stream *input, int64_t position);

/* Where the next pull starts. */
static inline int64_t byte_stream_pull_position(const byte_stream *input)
{
    return input->position + (int64_t)(input->ahead.size - input->ahead_used);
}

/* Puts `outer` on top of the stack, whose top it becomes. */
static inline void byte_stream_push(byte_stream **top, byte_stream *outer)
{
    outer->inner = *top;
    *top = outer;
}

/* Accepts NULL. */
void byte_stream_close(byte_stream *input);

#endif
