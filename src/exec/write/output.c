#include "exec/write/output.h"

#include <errno.h>
#include <stdlib.h>

#include "base/error.h"
#include "io/file/fd.h"

/* A table of many columns has many small chunks, which are not worth a system call each. */
#define MAX_PENDING_BYTES ((size_t)(64 * KIB))

static rowmill_output *output_new(const char *name, rowmill_output description)
{
    rowmill_output *output = malloc(sizeof *output);
    if (output == NULL)
        return NULL;
    *output = description;
    output->name = text_copy(text_of(name));
    if (output->name != NULL)
        return output;
    free(output);
    return NULL;
}

rowmill_output *rowmill_output_from_path(const char *path)
{
    return output_new(path, (rowmill_output){.kind = OUTPUT_TO_PATH});
}

rowmill_output *rowmill_output_from_descriptor(const char *name, int descriptor)
{
    return output_new(name,
                      (rowmill_output){.kind = OUTPUT_TO_DESCRIPTOR, .descriptor = descriptor});
}

rowmill_output *rowmill_output_from_callback(const char *name, rowmill_write_callback write,
                                             void *context)
{
    return output_new(
        name, (rowmill_output){.kind = OUTPUT_TO_CALLBACK, .write = write, .context = context});
}

void rowmill_output_free(rowmill_output *output)
{
    if (output == NULL)
        return;
    atomic_file_discard(output->file);
    if (output->owns_folder) {
        part_folder_free(output->folder);
        free(output->folder);
    }
    if (output->stash_size > 0)
        fd_close(output->stash);
    buffer_free(&output->pending);
    free(output->name);
    free(output);
}

bool output_is_cancelled(const rowmill_output *output)
{
    return output->cancel.is_cancelled != NULL &&
           output->cancel.is_cancelled(output->cancel.context);
}

rowmill_status output_open(rowmill_output *output, rowmill_error *error)
{
    if (output->kind == OUTPUT_TO_CALLBACK)
        return ROWMILL_OK;
    if (output->kind == OUTPUT_TO_DESCRIPTOR)
        return atomic_file_open_descriptor(output->descriptor, output->name, &output->file, error);
    /* Opening a named pipe waits for its reader, so a signal may interrupt it. */
    for (;;) {
        rowmill_status status = atomic_file_open(output->name, &output->file, error);
        if (status != ROWMILL_IO_ERROR || error->system_code != EINTR)
            return status;
        if (output_is_cancelled(output))
            return fail_as_cancelled(error);
    }
}

rowmill_status output_open_folder(rowmill_output *output, const char *extension,
                                  earlier_parts_rule rule, rowmill_error *error)
{
    if (output->kind != OUTPUT_TO_PATH)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "partition_by and max_file_size make many files, so their output "
                                 "is the path of a folder");
    output->folder = malloc(sizeof *output->folder);
    if (output->folder == NULL)
        return error_out_of_memory(error);
    output->kind = OUTPUT_TO_PARTS;
    output->owns_folder = true;
    output->part.partition = "";
    return part_folder_open(output->folder, output->name, extension, rule, error);
}

rowmill_output *output_for_partition(const rowmill_output *whole, const char *partition)
{
    return output_new(whole->name, (rowmill_output){.kind = OUTPUT_TO_PARTS,
                                                    .folder = whole->folder,
                                                    .part.partition = partition});
}

static bool has_temporary_file(const rowmill_output *output)
{
    return output->file != NULL && atomic_file_final_path(output->file) != NULL;
}

bool output_is_temporary(const rowmill_output *output)
{
    return output->kind == OUTPUT_TO_PARTS || has_temporary_file(output);
}

static rowmill_status write_to_part(rowmill_output *output, rowmill_text bytes,
                                    rowmill_error *error)
{
    if (output_is_cancelled(output))
        return fail_as_cancelled(error);
    rowmill_status status = ROWMILL_OK;
    if (!output->is_part_added)
        status = part_folder_add(output->folder, output->part, &output->part_index, error);
    output->is_part_added = true;
    if (status != ROWMILL_OK || bytes.size == 0)
        return status;
    return part_folder_append(output->folder, output->part_index, bytes, error);
}

static rowmill_status write_now(rowmill_output *output, rowmill_text bytes, rowmill_error *error)
{
    if (output->kind == OUTPUT_TO_PARTS)
        return write_to_part(output, bytes, error);
    if (output->kind == OUTPUT_TO_CALLBACK) {
        int result = bytes.size > 0 ? output->write(output->context, bytes.data, bytes.size) : 0;
        return result >= 0 ? ROWMILL_OK : error_from_system(error, -result, "write", output->name);
    }
    rowmill_status status = ROWMILL_OK;
    while (bytes.size > 0 && status == ROWMILL_OK) {
        if (output_is_cancelled(output))
            return fail_as_cancelled(error);
        if (atomic_file_await_room(output->file, CANCEL_INTERVAL_MS))
            status = atomic_file_write_some(output->file, &bytes, error);
    }
    return status;
}

rowmill_status output_flush(rowmill_output *output, rowmill_error *error)
{
    rowmill_text pending = buffer_text(&output->pending);
    output->pending.size = 0;
    return write_now(output, pending, error);
}

rowmill_status output_pause(rowmill_output *output, rowmill_error *error)
{
    rowmill_status status = output_flush(output, error);
    buffer_free(&output->pending);
    return status;
}

static void start_part(rowmill_output *output, int64_t number)
{
    output->part.number = number;
    output->is_part_added = false;
    output->part_size = 0;
}

rowmill_status output_next_part(rowmill_output *output, rowmill_error *error)
{
    rowmill_status status = output_flush(output, error);
    start_part(output, output->part.number + 1);
    return status;
}

rowmill_status output_write(rowmill_output *output, rowmill_text bytes, rowmill_error *error)
{
    output->part_size += (int64_t)bytes.size;
    if (output->pending.size + bytes.size > MAX_PENDING_BYTES) {
        rowmill_status status = output_flush(output, error);
        if (status != ROWMILL_OK)
            return status;
    }
    if (bytes.size > MAX_PENDING_BYTES)
        return write_now(output, bytes, error);
    return buffer_append(&output->pending, bytes.data, bytes.size) ? ROWMILL_OK
                                                                   : error_out_of_memory(error);
}

static rowmill_status write_for_parquet(void *context, rowmill_text bytes, rowmill_error *error)
{
    return output_write(context, bytes, error);
}

static rowmill_status read_for_parquet(void *context, int64_t offset, char *out, size_t size,
                                       rowmill_error *error)
{
    rowmill_output *output = context;
    rowmill_status status = output_flush(output, error);
    if (status != ROWMILL_OK)
        return status;
    return atomic_file_read_back(output->file, offset, out, size, error);
}

static rowmill_status erase_for_parquet(void *context, int64_t offset, size_t size,
                                        rowmill_error *error)
{
    rowmill_output *output = context;
    rowmill_status status = output_flush(output, error);
    if (status != ROWMILL_OK)
        return status;
    return atomic_file_erase(output->file, offset, size, error);
}

static rowmill_status stash_for_parquet(void *context, rowmill_text bytes, int64_t *place,
                                        rowmill_error *error)
{
    rowmill_output *output = context;
    if (output->stash_size == 0)
        output->stash = fd_open_temporary();
    *place = output->stash_size;
    output->stash_size += (int64_t)bytes.size;
    if (output->stash >= 0 && fd_write(output->stash, bytes))
        return ROWMILL_OK;
    return error_from_system(error, errno, "keep its footer in a temporary file (in TMPDIR)",
                             output->name);
}

static rowmill_status fetch_for_parquet(void *context, int64_t place, char *out, size_t size,
                                        rowmill_error *error)
{
    const rowmill_output *output = context;
    int64_t count = fd_read_at(output->stash, place, out, size);
    if (count == (int64_t)size)
        return ROWMILL_OK;
    return error_from_system(error, count < 0 ? errno : EIO,
                             "read its footer from a temporary file", output->name);
}

parquet_output output_for_parquet(rowmill_output *output)
{
    parquet_output calls = {.context = output,
                            .write = write_for_parquet,
                            .stash = stash_for_parquet,
                            .fetch = fetch_for_parquet};
    if (has_temporary_file(output)) {
        calls.read = read_for_parquet;
        calls.erase = erase_for_parquet;
    }
    return calls;
}

rowmill_status output_start_again(rowmill_output *output, rowmill_error *error)
{
    output->pending.size = 0;
    start_part(output, 0);
    if (output->kind == OUTPUT_TO_PARTS)
        return part_folder_empty(output->folder, error);
    return atomic_file_empty(output->file, error);
}

rowmill_status output_commit(rowmill_output *output, rowmill_error *error)
{
    /* Whoever writes a part has flushed it. */
    if (output->kind == OUTPUT_TO_PARTS)
        return part_folder_commit(output->folder, error);
    rowmill_status status = output_flush(output, error);
    if (status != ROWMILL_OK || output->file == NULL)
        return status;
    atomic_file *file = output->file;
    output->file = NULL;
    return atomic_file_commit(file, error);
}
