/* Bytes that come in order, with look-ahead. Decoders are readers stacked on other readers. */
#ifndef IO_READER_H
#define IO_READER_H

#include "base/buffer.h"

enum { MIN_PULL_SIZE = 64 };

typedef struct reader reader;

/* The first member of each kind of reader, which calloc allocates. */
struct reader {
    /* Sets `got`, which starts as 0 and stays so only at the end or on failure. Gives what it has
     * and does not wait for more. `capacity` is at least MIN_PULL_SIZE and fits 31 bits. */
    rowmill_status (*pull)(reader *self, char *out, size_t capacity, size_t *got,
                           rowmill_error *error);
    void (*close)(reader *self); /* Frees what the kind owns, but not itself. May be NULL. */
    reader *inner;               /* Closed with it. May be NULL. */

    int64_t position; /* Of the next byte that is read or skipped. */
    byte_buffer ahead;
    size_t ahead_used;
    size_t pull_size; /* Grows, so that a glance at a file costs little. */
    bool has_ended;
};

/* Shows at least `wanted` bytes, or all that are left. They stay valid until the next call that is
 * not reader_skip. */
ROWMILL_MUST_CHECK rowmill_status reader_peek(reader *input, size_t wanted, rowmill_text *bytes,
                                              rowmill_error *error);

/* Passes over bytes that a peek has shown. */
void reader_skip(reader *input, size_t size);

/* Gives at least one byte, or none at the end. */
ROWMILL_MUST_CHECK rowmill_status reader_read(reader *input, char *out, size_t capacity,
                                              size_t *got, rowmill_error *error);

/* Makes `position` the next byte, for a reader whose pull can start anywhere. */
void reader_seek(reader *input, int64_t position);

/* Where the next pull starts. */
static inline int64_t reader_pull_position(const reader *input)
{
    return input->position + (int64_t)(input->ahead.size - input->ahead_used);
}

/* Puts `outer` on top of the stack, whose top it becomes. */
static inline void reader_stack(reader **top, reader *outer)
{
    outer->inner = *top;
    *top = outer;
}

/* Accepts NULL. */
void reader_close(reader *input);

#endif
