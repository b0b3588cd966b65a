/* An input as it is stored, before any decoding. It comes from a path, a file descriptor, memory,
 * or a callback that reads in order or by ranges.
 *
 * A scan may open the same input many times, from several threads, and each time gets a
 * stored_stream of its own. All of them must see the same bytes. So a file is checked against the
 * identity, size and modification time that it had when it was first opened, and a pipe is read
 * through a spool. A file that has been appended to since then is read up to its old size. */
#ifndef IO_FILE_STORED_INPUT_H
#define IO_FILE_STORED_INPUT_H

#include <sys/stat.h>

#include "io/byte_stream.h"
#include "io/file/pipe_spool.h"
#include "io/range/ranged_input.h"

typedef struct stored_input stored_input;

/* The constructors copy `name`. If one fails, it calls `release` before it returns. */

/* A regular file is not opened yet, but a pipe or a device is. `name` is the path as the user gave
 * it. */
ROWMILL_MUST_CHECK rowmill_status stored_input_from_path(const char *name, const char *path,
                                                         stored_input **created,
                                                         rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status stored_input_from_descriptor(const char *name, int fd,
                                                               stored_input **created,
                                                               rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status stored_input_from_bytes(const char *name, rowmill_text bytes,
                                                          rowmill_release_callback release,
                                                          void *context, stored_input **created,
                                                          rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status stored_input_from_callback(const char *name,
                                                             rowmill_read_callback read,
                                                             rowmill_release_callback release,
                                                             void *context, stored_input **created,
                                                             rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status stored_input_from_ranges(
    const char *name, int64_t size, range_cache *cache, rowmill_range_callback read,
    rowmill_release_callback release, void *context, stored_input **created, rowmill_error *error);
void stored_input_free(stored_input *stored);

/* The functions below may be called from any thread. */

const char *stored_input_name(const stored_input *stored);

/* Returns the size in bytes, or -1 for a pipe. */
int64_t stored_input_size(const stored_input *stored);

/* Returns the spool of an input that can be read only once, and NULL for any other. */
pipe_spool *stored_input_spool(const stored_input *stored);

/* Returns NULL unless the input is read through a range callback. */
ranged_input *stored_input_ranges(const stored_input *stored);

bool stored_input_is_file(stored_input *stored, const struct stat *file);

/* Fails if the file has been replaced since it was first opened, or has changed in another way than
 * by growing. It must have been opened. */
ROWMILL_MUST_CHECK rowmill_status stored_input_check_unchanged(stored_input *stored,
                                                               bool *has_grown,
                                                               rowmill_error *error);

/* An open stored_input. It supports byte_stream_seek once its size is known. */
typedef struct {
    byte_stream base;
    stored_input *stored;
    executor_hooks hooks;
    int fd;
    int64_t size;          /* -1 if it is not known. */
    int64_t paused_at;     /* See pipe_spool_read. */
    int64_t next_check_ms; /* When to check for cancellation next, on the monotonic clock. */
} stored_stream;

ROWMILL_MUST_CHECK rowmill_status stored_stream_open(stored_input *stored,
                                                     const executor_hooks *hooks,
                                                     stored_stream **opened, rowmill_error *error);

/* Makes the size known. For a pipe, this spools the input to its end. */
ROWMILL_MUST_CHECK rowmill_status stored_stream_make_seekable(stored_stream *stream,
                                                              rowmill_error *error);

/* Reads `size` bytes, or all that are left. Several threads may call it at once. The input must not
 * be a pipe. */
ROWMILL_MUST_CHECK rowmill_status stored_stream_read_at(const stored_stream *stream, int64_t offset,
                                                        char *out, size_t size, size_t *got,
                                                        rowmill_error *error);

#endif
