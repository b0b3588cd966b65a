/* Reading one file inside an archive. Both functions leave its reader in `stack`, whose `top` the
 * caller closes whatever happens. */
#ifndef IO_ARCHIVE_MEMBER_STREAM_H
#define IO_ARCHIVE_MEMBER_STREAM_H

#include "io/archive/cursor_cache.h"
#include "io/archive/member_list.h"

/* Fills a zeroed stack. */
ROWMILL_MUST_CHECK rowmill_status member_open(layers *stack, origin *from, const member *wanted,
                                              archive_shelf *shelf, const executor_hooks *host,
                                              rowmill_error *error);

/* Enters the archive that `stack` gives, and sets the member's `name`, which lives as long as the
 * reader. Other members are an error: at once if they are cheap to find, else after this one. */
ROWMILL_MUST_CHECK rowmill_status member_open_only(layers *stack, const char **name,
                                                   rowmill_error *error);

#endif
