/* A spool makes an input that can be read only once, such as a pipe, readable again, by keeping a
 * copy of what has been read. Any thread may call these functions.
 *
 * A scan reads the start of an input to detect its format and types, and then reads it again. The
 * first bytes of the copy are in memory, and the rest in an unlinked temporary file. A streaming
 * read stops the copying, so that an endless pipe does not fill the disk:
 *
 *     0                             kept           taken
 *     |--- memory ---|--- file ------|--- lost -----|--- still in the pipe ---
 *
 * A pipe that stays open may never fill a read. If the spool heeds pauses, it marks the place where
 * the pipe has kept its readers waiting for too long, and each reader gets INPUT_PAUSED there once.
 * So the rows before it can be delivered, and reading them again does not wait again.
 */
#ifndef IO_FILE_PIPE_SPOOL_H
#define IO_FILE_PIPE_SPOOL_H

#include "io/byte_stream.h"
#include "io/executor_hooks.h"
#include "rowmill/rowmill.h"

typedef struct pipe_spool pipe_spool;

/* The library's own callbacks return this if they have no bytes, and waiting would bring none. The
 * spool pauses at once, and fails if it is asked to wait there all the same. */
#define READ_WOULD_BLOCK INT64_MIN

/* The spool reads from `callback` or, if that is NULL, from `fd`. It borrows both, and `name`.
 * Returns NULL if memory runs out. */
pipe_spool *pipe_spool_new(const char *name, int fd, rowmill_read_callback callback, void *context);
void pipe_spool_free(pipe_spool *spool);

/* Reads at least one byte at `offset`, unless the input ends there. Fails if those bytes were read
 * earlier and not kept. `paused_at` is where this reader last got INPUT_PAUSED, and starts as 0. */
ROWMILL_MUST_CHECK rowmill_status pipe_spool_read(pipe_spool *spool, const executor_hooks *hooks,
                                                  int64_t *paused_at, int64_t offset, char *out,
                                                  size_t capacity, size_t *got,
                                                  rowmill_error *error);

/* Copies the input to its end, even if copying was stopped, so that it can be read in any order. */
ROWMILL_MUST_CHECK rowmill_status pipe_spool_fill(pipe_spool *spool, const executor_hooks *hooks,
                                                  int64_t *size, rowmill_error *error);

/* Stops copying. The first few KiB are still kept, because they show whether the input is an
 * archive that needs pipe_spool_fill. */
void pipe_spool_stop(pipe_spool *spool);
bool pipe_spool_is_stopped(const pipe_spool *spool);

void pipe_spool_heed_pauses(pipe_spool *spool);

/* Fails if some bytes were read and not kept. */
ROWMILL_MUST_CHECK rowmill_status pipe_spool_check_whole(const pipe_spool *spool,
                                                         rowmill_error *error);

#endif
