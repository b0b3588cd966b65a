#include "exec/write/row_spool.h"

#include "base/error.h"

void row_spool_init(row_spool *spool, const atomic_folder *folder)
{
    *spool = (row_spool){.folder = folder, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void row_spool_free(row_spool *spool)
{
    atomic_file_discard(spool->file);
    spool->file = NULL;
}

rowmill_status row_spool_add(row_spool *spool, spooled_block *chain, byte_buffer *block,
                             rowmill_error *error)
{
    size_t size = block->size;
    if (!buffer_append(block, chain, sizeof *chain))
        return error_out_of_memory(error);
    rowmill_status status = ROWMILL_OK;
    pthread_mutex_lock(&spool->lock);
    if (spool->file == NULL)
        status = atomic_file_open_in(spool->folder->base, spool->folder->path, &spool->file, error);
    if (status == ROWMILL_OK)
        status = atomic_file_write(spool->file, buffer_text(block), error);
    *chain = (spooled_block){spool->size, size};
    spool->size += (int64_t)block->size;
    pthread_mutex_unlock(&spool->lock);
    return status;
}

rowmill_status row_spool_list(const row_spool *spool, spooled_block chain, spooled_blocks *blocks,
                              rowmill_error *error)
{
    rowmill_status status = ROWMILL_OK;
    blocks->count = 0;
    while (chain.size > 0 && status == ROWMILL_OK) {
        if (!ARRAY_PUSH(blocks, chain))
            return error_out_of_memory(error);
        spooled_block link = {chain.offset + (int64_t)chain.size, sizeof chain};
        status = row_spool_read(spool, link, (char *)&chain, error);
    }
    return status;
}

/* The file of a block that exists does not change, and reading does not move its position. */
rowmill_status row_spool_read(const row_spool *spool, spooled_block block, char *out,
                              rowmill_error *error)
{
    return atomic_file_read_back(spool->file, block.offset, out, block.size, error);
}
