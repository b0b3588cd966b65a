/* A segment: a stretch of input that one thread has parsed into one batch. */
#ifndef EXEC_PASS_SEGMENT_H
#define EXEC_PASS_SEGMENT_H

#include "adapter/sink_control.h"
#include "rowmill/rowmill.h"
#include "table/batch/batch.h"

/* Offset 0 is before a file's header, and the end of a file is offset 0 of the next. */
typedef struct {
    size_t file;
    int64_t offset;
} position;

/* All that a parser needs to go on from a position. */
typedef struct {
    position at;
    byte_buffer state;
    bool is_at_record;
} cursor;

enum { FIGURE_COUNT = ROWMILL_PASSES + 1 };

typedef struct parsed_segment {
    cursor start;
    cursor end;
    batch *rows; /* NULL if its reader keeps them. */
    int64_t figures[FIGURE_COUNT];
    int64_t stored_bytes; /* Of its last file, before its end. */
    reject_log log;
    size_t rejects_placed;

    /* The builder that it was parsed with, if that learned something; else NULL. */
    rowmill_builder *lesson;
    unsigned schema_version; /* That its builder was copied from. */
    bool has_lost_values;
    bool was_full; /* It ended because its batch had grown large. */

    rowmill_error *error; /* What ended it after its rows, or NULL. */
    struct parsed_segment *next;
} parsed_segment;

static inline bool position_is_before(position a, position b)
{
    return a.file != b.file ? a.file < b.file : a.offset < b.offset;
}

static inline position position_min(position a, position b)
{
    return position_is_before(a, b) ? a : b;
}

/* Where this many stored bytes of the source end, or as many decoded ones if that is not known. */
position position_after(const rowmill_source *source, int64_t bytes);

/* False if memory runs out. */
ROWMILL_MUST_CHECK bool cursor_copy(cursor *to, const cursor *from);
bool cursor_equals(const cursor *a, const cursor *b);

/* Frees those that follow it too. */
void segment_free(parsed_segment *segment);

#endif
