/* Where stored bytes come from: a path, a descriptor, memory or a callback. */
#ifndef IO_FILE_STORED_INPUT_H
#define IO_FILE_STORED_INPUT_H

#include <sys/stat.h>

#include "io/byte_stream.h"
#include "io/file/pipe_spool.h"

typedef struct origin origin;

/* The makers copy `name`, and call `release` on failure too. */

/* Opens nothing, unless `path` is a pipe or a device. `name` is the path as the user gave it. */
ROWMILL_MUST_CHECK rowmill_status origin_from_path(const char *name, const char *path,
                                                   origin **made, rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status origin_from_descriptor(const char *name, int descriptor,
                                                         origin **made, rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status origin_from_bytes(const char *name, rowmill_text bytes,
                                                    rowmill_release_callback release, void *context,
                                                    origin **made, rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status origin_from_callback(const char *name, rowmill_read_callback read,
                                                       rowmill_release_callback release,
                                                       void *context, origin **made,
                                                       rowmill_error *error);
void origin_free(origin *from);

/* The rest may be called from any thread. */

const char *origin_name(const origin *from);

/* -1 for a pipe. */
int64_t origin_size(const origin *from);

/* NULL unless it can be read only once. */
spool *origin_spool(const origin *from);

bool origin_is_file(origin *from, const struct stat *file);

/* Fails if the file is no longer as it was when it was first opened. */
ROWMILL_MUST_CHECK rowmill_status origin_check_unchanged(origin *from, rowmill_error *error);

/* An open origin. byte_stream_seek works on it once its size is known. */
typedef struct {
    byte_stream base;
    origin *from;
    executor_hooks host;
    int descriptor;
    int64_t size; /* -1 if unknown. */
    int64_t next_check_ms;
} origin_reader;

ROWMILL_MUST_CHECK rowmill_status origin_open(origin *from, const executor_hooks *host,
                                              origin_reader **opened, rowmill_error *error);

/* Learns the size, for which a pipe is copied to its end. */
ROWMILL_MUST_CHECK rowmill_status origin_make_seekable(origin_reader *input, rowmill_error *error);

/* Reads all of `size` bytes, or all that are left, from any thread. Not for pipes. */
ROWMILL_MUST_CHECK rowmill_status origin_read_at(const origin_reader *input, int64_t offset,
                                                 char *out, size_t size, size_t *got,
                                                 rowmill_error *error);

#endif
