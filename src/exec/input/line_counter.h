/* Counting the lines of a text that comes in pieces. */
#ifndef EXEC_INPUT_LINE_COUNTER_H
#define EXEC_INPUT_LINE_COUNTER_H

#include "simd/kernel.h"

/* A place in the text. A zeroed struct is its start. */
typedef struct {
    int64_t offset;
    int64_t line_ends;
    bool follows_cr;
} line_mark;

/* Moves the mark over the bytes that follow it. */
static inline void line_mark_advance(line_mark *mark, kernel_id kernel, rowmill_text bytes)
{
    if (bytes.size == 0)
        return;
    bool completes_crlf = mark->follows_cr && bytes.data[0] == '\n';
    mark->line_ends += KERNEL_PICK(count_line_ends, kernel)(bytes) - completes_crlf;
    mark->follows_cr = bytes.data[bytes.size - 1] == '\r';
    mark->offset += (int64_t)bytes.size;
}

/* The line, from 1, of the byte at the mark. An LF is on the line of the CR before it. */
static inline int64_t line_mark_line(const line_mark *mark, bool is_at_lf)
{
    return mark->line_ends + !(mark->follows_cr && is_at_lf);
}

#endif
