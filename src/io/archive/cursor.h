/* One pass through an archive, from member to member. */
#ifndef IO_ARCHIVE_CURSOR_H
#define IO_ARCHIVE_CURSOR_H

#include "io/codec/decoder_stack.h"
#include "io/codec/libarchive.h"

typedef struct {
    layers stack;        /* Its top gives the bytes of `entry`. */
    bool passes_cheaply; /* Over a member, without decoding it. */
    unpacker_entry entry;
    int64_t next_ordinal;
} walk;

/* Free `pass` whatever happens. */
ROWMILL_MUST_CHECK rowmill_status walk_open(origin *from, const executor_hooks *host, walk **pass,
                                            rowmill_error *error);

/* The same, for a walk that has been given its stack. */
ROWMILL_MUST_CHECK rowmill_status walk_enter(walk *pass, rowmill_error *error);

/* Leaves the entry without a name past the last member. Directories and litter are no members. */
ROWMILL_MUST_CHECK rowmill_status walk_next(walk *pass, rowmill_error *error);

void walk_free(walk *pass);

/* A member's name does not start with "./". */
const char *without_leading_dot(const char *name);

#endif
