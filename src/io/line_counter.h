/* Counting the lines of a text that arrives in chunks. LF, CR and CRLF each end a line. */
#ifndef IO_LINE_COUNTER_H
#define IO_LINE_COUNTER_H

#include "simd/kernel.h"

/* A position in the text, with the count of lines before it. A zeroed struct is the start. */
typedef struct {
    int64_t offset;
    int64_t line_ends;
    bool follows_cr;
} line_counter;

/* Advances the counter over `bytes`, which must be the text at its position. */
static inline void line_counter_advance(line_counter *counter, kernel_id kernel, rowmill_text bytes)
{
    if (bytes.size == 0)
        return;
    bool completes_crlf = counter->follows_cr && bytes.data[0] == '\n';
    counter->line_ends += KERNEL_PICK(count_line_ends, kernel)(bytes) - completes_crlf;
    counter->follows_cr = bytes.data[bytes.size - 1] == '\r';
    counter->offset += (int64_t)bytes.size;
}

/* Returns the line number, from 1, of the byte at the counter's position. The LF of a CRLF is on
 * the same line as its CR. */
static inline int64_t line_counter_line(const line_counter *counter, bool is_at_lf)
{
    return counter->line_ends + !(counter->follows_cr && is_at_lf);
}

#endif
