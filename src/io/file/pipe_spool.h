/* An input that can be read only once, with a copy of what has been read. Any thread may call. */
#ifndef IO_FILE_PIPE_SPOOL_H
#define IO_FILE_PIPE_SPOOL_H

#include "io/executor_hooks.h"
#include "rowmill/rowmill.h"

typedef struct spool spool;

/* Reads from `callback` or, if that is NULL, from `descriptor`. It owns neither them nor `name`.
 * NULL if memory runs out. */
spool *spool_new(const char *name, int descriptor, rowmill_read_callback callback, void *context);
void spool_free(spool *input);

/* Gives at least one byte, or none at the end. Fails for bytes that were read and not kept. */
ROWMILL_MUST_CHECK rowmill_status spool_read(spool *input, const executor_hooks *host,
                                             int64_t offset, char *out, size_t capacity,
                                             size_t *got, rowmill_error *error);

/* Keeps the whole input, even if copying was stopped, so that it can be read in any order. */
ROWMILL_MUST_CHECK rowmill_status spool_fill(spool *input, const executor_hooks *host,
                                             int64_t *size, rowmill_error *error);

/* Copies no more, but for the first few bytes, which tell whether spool_fill is needed. */
void spool_stop(spool *input);
bool spool_is_stopped(const spool *input);

/* Fails if some bytes were read and not kept. */
ROWMILL_MUST_CHECK rowmill_status spool_check_whole(const spool *input, rowmill_error *error);

#endif
