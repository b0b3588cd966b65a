/* Cutting the input into tasks. */
#include "base/error.h"
#include "exec/pass/pass.h"

#define USUAL_CHUNK (2 * MIB)
#define SMALLEST_CHUNK (128 * KIB)
#define LONG_TASK (16 * MIB)
#define LARGEST_CHUNK (256 * MIB)

static int64_t choose_chunk_size(const scan_config *config)
{
    if (config->chunk_size > 0)
        return MIN(config->chunk_size, LARGEST_CHUNK);
    int64_t size = MIN(USUAL_CHUNK, config->memory / (8 * (config->threads + 2)));
    int64_t stored = source_count(config->source) == 1 ? source_stored_size(config->source, 0) : -1;
    if (stored >= 0 && config->threads > 1)
        size = MIN(size, MAX(stored / (4 * config->threads), 4 * SMALLEST_CHUNK));
    return MAX(size, SMALLEST_CHUNK);
}

/* Rows that `memory` cannot hold anyway share a chunk, and so a batch, with a few others. */
static int64_t room_for_large_rows(const scan_config *config, const rowmill_builder *model)
{
    if (config->chunk_size > 0 || model == NULL || model->row->entry_density <= 0)
        return 0;
    int64_t row_bytes = (int64_t)(1 / model->row->entry_density);
    return row_bytes < config->memory / 2 ? 0 : MIN(8 * row_bytes, 64 * MIB);
}

void pass_size_tasks(read_pass *pass)
{
    const pass_settings *settings = &pass->settings;
    const scan_config *config = settings->config;
    pass->chunk_size = MAX(choose_chunk_size(config), room_for_large_rows(config, settings->model));
    /* Stitching a batch and handing it over is serial work, so a whole table has few of them. */
    bool is_free = settings->gathers && config->chunk_size == 0 && settings->max_rows == INT64_MAX;
    pass->longest_task = MAX(pass->chunk_size, is_free ? LONG_TASK : 0);
}

/* Tasks get shorter towards the end of a file, so that the threads finish together. */
static int64_t size_task(const read_pass *pass, int64_t bytes_left)
{
    int64_t share = bytes_left / MAX(2 * pass->workers.size, 1);
    return MAX(MIN(share, pass->longest_task), pass->chunk_size);
}

/* The end of the run of small files, from the next task's on, that make about one chunk. */
static size_t end_of_small_files(const read_pass *pass)
{
    const rowmill_source *source = pass->settings.config->source;
    size_t end = pass->next_task.file;
    for (int64_t bytes = 0;
         pass->next_task.offset == 0 && end < source_count(source) && source_count(source) > 1;
         end++) {
        int64_t size = source_stored_size(source, end);
        bytes += size;
        if (size < 0 || bytes > pass->chunk_size)
            break;
    }
    return end;
}

static void leave_dispatched_file(read_pass *pass)
{
    input_release(pass->dispatched_file);
    pass->dispatched_file = NULL;
}

static rowmill_status open_dispatched_file(read_pass *pass, rowmill_error *error)
{
    const scan_config *config = pass->settings.config;
    size_t index = pass->next_task.file;
    rowmill_status status = input_open(config, index, (cancel_check){pass_is_cancelled, pass},
                                       config->threads > 1 ? config->threads : 0,
                                       2 * pass->chunk_size, &pass->dispatched_file, error);
    if (status != ROWMILL_OK)
        return status;
    cursor start = {.at = {index, 0}};
    if (!cursor_copy(&pass->first_record, pass->at.at.file == index ? &pass->at : &start))
        return error_out_of_memory(error);
    /* Guesses assume the state of the first record, until a later one is verified. */
    if (pass->workers.size > 0 && config->adapter->split != NULL)
        pass->first_record.is_at_record =
            segment_parser_warm_up(&pass->own_parser, pass->dispatched_file, &pass->first_record);
    else
        pass->first_record.is_at_record = false;
    return ROWMILL_OK;
}

static rowmill_status cut_range(read_pass *pass, task *next, rowmill_error *error)
{
    position start = pass->next_task;
    int64_t size = decoded_input_size(pass->dispatched_file->bytes);
    next->file = input_retain(pass->dispatched_file);
    next->size = size_task(pass, size - start.offset);
    next->end = (position){start.file, start.offset + next->size};
    if (size >= 0 && next->end.offset + pass->chunk_size / 4 >= size)
        next->end = (position){start.file + 1, 0};
    return cursor_copy(&next->assumed, &pass->first_record) ? ROWMILL_OK
                                                            : error_out_of_memory(error);
}

rowmill_status pass_dispatch(read_pass *pass, rowmill_error *error)
{
    /* Nobody knows where a compressed file ends until the cursor has passed it. */
    if (pass->at.at.file > pass->next_task.file)
        pass->next_task = (position){pass->at.at.file, 0};
    while (worker_pool_has_room(&pass->workers) &&
           position_is_before(pass->next_task, pass->settings.until)) {
        if (pass->dispatched_file != NULL && pass->dispatched_file->index != pass->next_task.file)
            leave_dispatched_file(pass);
        task next = {.start = pass->next_task,
                     .end = {end_of_small_files(pass), 0},
                     .size = pass->chunk_size};
        rowmill_status status = ROWMILL_OK;
        if (next.end.file == next.start.file) {
            /* A file is not opened while the one before is read, unless its turn is near. */
            if (pass->dispatched_file == NULL &&
                pass->next_task.file > pass->at.at.file + (size_t)pass->workers.size + 1 &&
                worker_pool_front(&pass->workers) != NULL)
                break;
            if (pass->dispatched_file == NULL)
                status = open_dispatched_file(pass, error);
            if (status == ROWMILL_OK)
                status = cut_range(pass, &next, error);
        }
        if (status != ROWMILL_OK) {
            input_release(next.file);
            leave_dispatched_file(pass);
            return worker_pool_front(&pass->workers) == NULL || status == ROWMILL_CANCELLED
                       ? status
                       : ROWMILL_OK;
        }
        next.end = position_min(next.end, pass->settings.until);
        pass->next_task = next.end;
        worker_pool_push(&pass->workers, &next);
    }
    return ROWMILL_OK;
}
