/* A temporary file in which blocks of rows wait, in a chain for each partition. Each block says
 * where the one before it is, so a chain takes no memory. Any thread may use the spool. */
#ifndef EXEC_WRITE_ROW_SPOOL_H
#define EXEC_WRITE_ROW_SPOOL_H

#include <pthread.h>

#include "base/buffer.h"
#include "io/file/atomic_folder.h"

typedef struct {
    const atomic_folder *folder;
    pthread_mutex_t lock; /* It guards the rest. */
    atomic_file *file;    /* NULL until it is needed. */
    int64_t size;
} row_spool;

/* Where a block is. A chain is its last block, and a zeroed one is empty. */
typedef struct {
    int64_t offset;
    size_t size;
} spooled_block;

typedef ARRAY_OF(spooled_block) spooled_blocks;

/* The file will be where the folder's own temporary files are. */
void row_spool_init(row_spool *spool, const atomic_folder *folder);
void row_spool_free(row_spool *spool);

/* Adds a block, which is not empty, to the chain. It appends to `block`. */
ROWMILL_MUST_CHECK rowmill_status row_spool_add(row_spool *spool, spooled_block *chain,
                                                byte_buffer *block, rowmill_error *error);

/* Replaces the contents of `blocks` with those of the chain, from the last to the first. */
ROWMILL_MUST_CHECK rowmill_status row_spool_list(const row_spool *spool, spooled_block chain,
                                                 spooled_blocks *blocks, rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status row_spool_read(const row_spool *spool, spooled_block block,
                                                 char *out, rowmill_error *error);

#endif
