/* Places in a scan's input, which may be many files. */
#ifndef EXEC_PASS_CURSOR_H
#define EXEC_PASS_CURSOR_H

#include "base/buffer.h"
#include "rowmill/rowmill.h"

/* Offsets count decoded bytes. Offset 0 lies before a file's header, and the end of a file is
 * written as offset 0 of the next. */
typedef struct {
    size_t file;
    int64_t offset;
} position;

/* A position, with all that a parser needs to go on from there. Free `state` afterwards. */
typedef struct {
    position at;
    byte_buffer state; /* The adapter's state and the carried values, as sink_save writes them. */
    bool is_at_record; /* A record starts here. */
} cursor;

static inline bool position_is_before(position a, position b)
{
    return a.file != b.file ? a.file < b.file : a.offset < b.offset;
}

static inline position position_min(position a, position b)
{
    return position_is_before(a, b) ? a : b;
}

/* Returns the position after the first `bytes` of the source. Whole files count with their stored
 * size, and the remainder becomes the offset in the next file. */
position position_after(const rowmill_source *source, int64_t bytes);

/* Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool cursor_copy(cursor *to, const cursor *from);
bool cursor_equals(const cursor *a, const cursor *b);

#endif
