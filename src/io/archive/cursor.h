/* A cursor moves forward through an archive, one member at a time. */
#ifndef IO_ARCHIVE_CURSOR_H
#define IO_ARCHIVE_CURSOR_H

#include "io/codec/decoder_stack.h"
#include "io/codec/libarchive.h"

typedef struct {
    decoder_stack stack; /* Reading its top gives the bytes of `entry`. */
    bool skips_cheaply;  /* Whether it can skip a member without decoding it. */
    libarchive_entry entry;
    int64_t next_ordinal; /* The number of members that it has reached so far. */
} archive_cursor;

/* Opens the archive in `stored`, before its first member. The caller frees `cursor` even on
 * failure. */
ROWMILL_MUST_CHECK rowmill_status archive_cursor_open(stored_input *stored,
                                                      const executor_hooks *hooks,
                                                      archive_cursor **cursor,
                                                      rowmill_error *error);

/* Opens the archive for a zeroed cursor whose `stack` the caller has already filled. */
ROWMILL_MUST_CHECK rowmill_status archive_cursor_enter(archive_cursor *cursor,
                                                       rowmill_error *error);

/* Moves to the next member, skipping directories and the metadata files of macOS. After the last
 * member, `entry.name` is NULL. */
ROWMILL_MUST_CHECK rowmill_status archive_cursor_next(archive_cursor *cursor, rowmill_error *error);

void archive_cursor_free(archive_cursor *cursor);

/* Removes a leading "./", which is not counted as part of a member's name. */
const char *without_leading_dot(const char *name);

#endif
