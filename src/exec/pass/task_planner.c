#include "exec/pass/task_planner.h"

#include "base/error.h"

#define USUAL_CHUNK (2 * MIB)
#define SMALLEST_CHUNK (128 * KIB)
#define SMALLEST_TASK 256
#define LARGEST_CHUNK (256 * MIB)

/* If single rows are too large for `memory` anyway, a few of them share a chunk and so a batch. */
static int64_t room_for_large_rows(const scan_config *config, const table_schema *schema)
{
    if (schema == NULL || schema->row->entry_density <= 0)
        return 0;
    int64_t row_bytes = (int64_t)(1 / schema->row->entry_density);
    return row_bytes < config->memory / 2 ? 0 : MIN(8 * row_bytes, 64 * MIB);
}

int64_t choose_chunk_size(const scan_config *config, const table_schema *schema)
{
    if (config->chunk_size > 0)
        return MIN(config->chunk_size, LARGEST_CHUNK);
    int64_t size = MIN(USUAL_CHUNK, config->memory / (8 * (config->threads + 2)));
    /* A small file is cut finer, so that each thread gets several tasks. */
    int64_t stored = source_count(config->source) == 1 ? source_stored_size(config->source, 0) : -1;
    if (stored >= 0 && config->threads > 1)
        size = MIN(size, MAX(stored / (4 * config->threads), 4 * SMALLEST_CHUNK));
    return MAX(MAX(size, SMALLEST_CHUNK), room_for_large_rows(config, schema));
}

static int64_t chunk_size_of(const task_planner *planner)
{
    return planner->parser->settings.chunk_size;
}

/* Small files are not cut, but grouped into tasks of about one chunk. Returns the index after the
 * next such group, which is the index of the next file if there is no group. */
static size_t end_of_small_files(const task_planner *planner)
{
    const rowmill_source *source = planner->parser->settings.config->source;
    size_t end = planner->next.file;
    if (planner->next.offset > 0 || source_count(source) == 1)
        return end;
    for (int64_t bytes = 0; end < source_count(source); end++) {
        int64_t size = source_stored_size(source, end);
        bytes += size;
        if (size < 0 || bytes > chunk_size_of(planner))
            break;
    }
    return end;
}

static void close_file(task_planner *planner)
{
    input_release(planner->file);
    planner->file = NULL;
}

static rowmill_status open_file(task_planner *planner, const cursor *verified, rowmill_error *error)
{
    const segment_parser_settings *settings = &planner->parser->settings;
    const scan_config *config = settings->config;
    size_t index = planner->next.file;
    int decoding_threads = config->threads > 1 ? config->threads : 0;
    rowmill_status status = input_open(config, index, settings->cancel, decoding_threads,
                                       2 * settings->chunk_size, &planner->file, error);
    if (status != ROWMILL_OK)
        return status;
    cursor start = {.at = {index, 0}};
    if (!cursor_copy(&planner->first_record, verified->at.file == index ? verified : &start))
        return error_out_of_memory(error);
    planner->first_record.is_at_record =
        planner->workers->size > 0 && config->adapter->split != NULL &&
        segment_parser_seek_record(planner->parser, planner->file, &planner->first_record);
    if (planner->segments_accepted == 0 && planner->first_record.is_at_record)
        planner->affordable_input = planner->parser->affordable_input;
    return ROWMILL_OK;
}

/* Makes `task` the next range of a file that is too large to be grouped with others. */
static rowmill_status cut_range(task_planner *planner, const cursor *verified, parse_task *task,
                                rowmill_error *error)
{
    if (planner->file == NULL) {
        rowmill_status status = open_file(planner, verified, error);
        if (status != ROWMILL_OK)
            return status;
    }
    position start = planner->next;
    int64_t file_size = decoded_input_size(planner->file->bytes);
    /* Tasks get shorter towards the end of a file, so that the workers finish together. */
    int64_t share = (file_size - start.offset) / MAX(2 * planner->workers->size, 1);
    task->size = MAX(MIN(share, planner->longest_task), chunk_size_of(planner));
    if (planner->workers->size > 0)
        task->size = MIN(task->size, MAX(planner->affordable_input, SMALLEST_TASK));
    task->end = (position){start.file, start.offset + task->size};
    if (file_size >= 0 &&
        task->end.offset + MIN(task->size, chunk_size_of(planner)) / 4 >= file_size)
        task->end = (position){start.file + 1, 0};
    if (!cursor_copy(&task->assumed, &planner->first_record))
        return error_out_of_memory(error);
    task->file = input_retain(planner->file);
    return ROWMILL_OK;
}

/* An open file holds a descriptor and buffers, so none is opened long before its turn. */
static bool is_too_early_to_open(task_planner *planner, const cursor *verified)
{
    return planner->file == NULL &&
           planner->next.file > verified->at.file + (size_t)planner->workers->size + 1 &&
           worker_pool_front(planner->workers) != NULL;
}

static bool may_queue_task(task_planner *planner)
{
    return worker_pool_has_room(planner->workers) &&
           (!planner->starts_slowly || planner->tasks_queued <= 4 * planner->segments_accepted ||
            worker_pool_front(planner->workers) == NULL);
}

rowmill_status task_planner_fill(task_planner *planner, const cursor *verified,
                                 rowmill_error *error)
{
    /* The end of a compressed file is not known until the pass has gone past it. */
    if (verified->at.file > planner->next.file)
        planner->next = (position){verified->at.file, 0};
    while (may_queue_task(planner) && position_is_before(planner->next, planner->until)) {
        if (planner->file != NULL && planner->file->index != planner->next.file)
            close_file(planner);
        parse_task task = {.start = planner->next,
                           .end = {end_of_small_files(planner), 0},
                           .size = chunk_size_of(planner)};
        if (task.end.file == task.start.file) {
            if (is_too_early_to_open(planner, verified))
                break;
            rowmill_status status = cut_range(planner, verified, &task, error);
            if (status != ROWMILL_OK) {
                close_file(planner);
                bool can_wait =
                    worker_pool_front(planner->workers) != NULL && status != ROWMILL_CANCELLED;
                return can_wait ? ROWMILL_OK : status;
            }
        }
        task.end = planner->next = position_min(task.end, planner->until);
        worker_pool_push(planner->workers, &task);
        planner->tasks_queued++;
    }
    return ROWMILL_OK;
}

void task_planner_free(task_planner *planner)
{
    close_file(planner);
    buffer_free(&planner->first_record.state);
}
