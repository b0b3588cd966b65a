/* System calls on file descriptors, retried after an interruption or a partial transfer. A failure
 * sets errno. */
#ifndef IO_FILE_FD_H
#define IO_FILE_FD_H

#include <limits.h>

#include "rowmill/common.h"

/* Returns the number of bytes read, which is below `size` only at the end of the file, or -1. */
int64_t fd_read_at(int fd, int64_t offset, char *out, size_t size);

/* Returns the number of bytes that were available, 0 at the end of the input, or -1. */
int64_t fd_read(int fd, char *out, size_t capacity);

ROWMILL_MUST_CHECK bool fd_write(int fd, rowmill_text bytes);

/* Makes a file in TMPDIR that has no name, and so vanishes when it is closed. Returns -1 on
 * failure. */
int fd_open_temporary(void);

/* Does nothing if given -1. */
void fd_close(int fd);

/* Makes a path for a system call. It fails as that would if the path is too long. */
ROWMILL_PRINTF(2, 3) bool path_print(char out[PATH_MAX], const char *pattern, ...);

#endif
