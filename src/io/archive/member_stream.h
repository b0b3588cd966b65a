/* Reading one file inside an archive. Both functions leave the member's stream in `stack->top`,
 * which the caller closes even on failure. */
#ifndef IO_ARCHIVE_MEMBER_STREAM_H
#define IO_ARCHIVE_MEMBER_STREAM_H

#include "io/archive/cursor_cache.h"
#include "io/archive/member_list.h"

/* Opens the member `wanted` into a zeroed stack, continuing from a cached cursor if there is
 * one. */
ROWMILL_MUST_CHECK rowmill_status member_stream_open(decoder_stack *stack, stored_input *stored,
                                                     const archive_member *wanted,
                                                     cursor_cache *cache,
                                                     const executor_hooks *hooks,
                                                     rowmill_error *error);

/* Opens the only member of the archive that `stack` reads, and sets `name`, which lives as long as
 * the stream. A second member is an error. It is reported at once if it is cheap to find, and
 * otherwise when the first member has been read. */
ROWMILL_MUST_CHECK rowmill_status member_stream_open_only(decoder_stack *stack, const char **name,
                                                          rowmill_error *error);

#endif
