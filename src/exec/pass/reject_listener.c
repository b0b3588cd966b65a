#include "exec/pass/reject_listener.h"

#include <errno.h>

#include "base/error.h"
#include "io/executor_hooks.h"
#include "io/file/fd.h"
#include "rowmill/adapter.h"

rowmill_status reject_listener_call(reject_listener listener, rowmill_text lines,
                                    rowmill_error *error)
{
    while (lines.size > 0) {
        rowmill_text line = text_take_text(&lines, rowmill_text_find(lines, TEXT("\n")) + 1);
        if (!listener.call(listener.context, (rowmill_text){line.data, line.size - 1}))
            return fail_as_cancelled(error);
    }
    return ROWMILL_OK;
}

static rowmill_status fail_on_file(rowmill_error *error)
{
    return error_from_system(error, errno, "keep its entries in a temporary file (in TMPDIR)",
                             "on_reject");
}

rowmill_status kept_rejects_add(kept_rejects *kept, rowmill_text lines, rowmill_error *error)
{
    if (!buffer_append(&kept->latest, lines.data, lines.size))
        return error_out_of_memory(error);
    size_t size = kept->latest.size;
    if (size < MIB)
        return ROWMILL_OK;
    if (!kept->has_file)
        kept->file = fd_open_temporary();
    kept->has_file = kept->file >= 0;
    if (!kept->has_file || !fd_write(kept->file, (rowmill_text){(char *)&size, sizeof size}) ||
        !fd_write(kept->file, buffer_text(&kept->latest)))
        return fail_on_file(error);
    kept->file_size += (int64_t)(sizeof size + size);
    kept->latest.size = 0;
    return ROWMILL_OK;
}

/* Reads the block at `offset`, and moves that past it. */
static rowmill_status read_block(const kept_rejects *kept, int64_t *offset, byte_buffer *block,
                                 rowmill_error *error)
{
    size_t size = 0;
    errno = EIO;
    if (fd_read_at(kept->file, *offset, (char *)&size, sizeof size) != sizeof size)
        return fail_on_file(error);
    *offset += (int64_t)sizeof size;
    block->size = 0;
    if (!buffer_reserve(block, size))
        return error_out_of_memory(error);
    if (fd_read_at(kept->file, *offset, block->data, size) != (int64_t)size)
        return fail_on_file(error);
    *offset += (int64_t)size;
    block->size = size;
    return ROWMILL_OK;
}

rowmill_status kept_rejects_deliver(const kept_rejects *kept, reject_listener listener,
                                    rowmill_error *error)
{
    byte_buffer block = {0};
    rowmill_status status = ROWMILL_OK;
    for (int64_t offset = 0; status == ROWMILL_OK && offset < kept->file_size;) {
        status = read_block(kept, &offset, &block, error);
        if (status == ROWMILL_OK)
            status = reject_listener_call(listener, buffer_text(&block), error);
    }
    buffer_free(&block);
    return status == ROWMILL_OK ? reject_listener_call(listener, buffer_text(&kept->latest), error)
                                : status;
}

void kept_rejects_free(kept_rejects *kept)
{
    buffer_free(&kept->latest);
    if (kept->has_file)
        fd_close(kept->file);
    *kept = (kept_rejects){0};
}
