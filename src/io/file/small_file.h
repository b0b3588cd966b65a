/* Reading the whole of a small file that an option names, such as a DTD. */
#ifndef IO_FILE_SMALL_FILE_H
#define IO_FILE_SMALL_FILE_H

#include "base/buffer.h"

/* Appends the file's bytes to `contents`. A file larger than `max_bytes` is a limit error. */
ROWMILL_MUST_CHECK rowmill_status small_file_read(const char *path, int64_t max_bytes,
                                                  byte_buffer *contents, rowmill_error *error);

#endif
