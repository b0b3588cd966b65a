/* Cutting the input into tasks. */
#include "base/error.h"
#include "exec/pass.h"

#define USUAL_CHUNK (2 * MIB)
#define SMALLEST_CHUNK (128 * KIB)
#define LONG_TASK (16 * MIB)
#define LARGEST_CHUNK (256 * MIB)

static int64_t choose_chunk_size(const job *work)
{
    if (work->chunk_size > 0)
        return MIN(work->chunk_size, LARGEST_CHUNK);
    int64_t size = MIN(USUAL_CHUNK, work->memory / (8 * (work->threads + 2)));
    int64_t stored = source_count(work->source) == 1 ? source_stored_size(work->source, 0) : -1;
    if (stored >= 0 && work->threads > 1)
        size = MIN(size, MAX(stored / (4 * work->threads), 4 * SMALLEST_CHUNK));
    return MAX(size, SMALLEST_CHUNK);
}

/* Rows that `memory` cannot hold anyway share a chunk, and so a batch, with a few others. */
static int64_t room_for_large_rows(const job *work, const rowmill_builder *model)
{
    if (work->chunk_size > 0 || model == NULL || model->row->entry_density <= 0)
        return 0;
    int64_t row_bytes = (int64_t)(1 / model->row->entry_density);
    return row_bytes < work->memory / 2 ? 0 : MIN(8 * row_bytes, 64 * MIB);
}

void pass_size_tasks(pass *trip)
{
    const pass_settings *settings = &trip->settings;
    const job *work = settings->work;
    trip->chunk_size = MAX(choose_chunk_size(work), room_for_large_rows(work, settings->model));
    /* Stitching a batch and handing it over is serial work, so a whole table has few of them. */
    bool is_free = settings->gathers && work->chunk_size == 0 && settings->max_rows == INT64_MAX;
    trip->longest_task = MAX(trip->chunk_size, is_free ? LONG_TASK : 0);
}

/* Tasks get shorter towards the end of a file, so that the threads finish together. */
static int64_t size_task(const pass *trip, int64_t bytes_left)
{
    int64_t share = bytes_left / MAX(2 * trip->team.size, 1);
    return MAX(MIN(share, trip->longest_task), trip->chunk_size);
}

/* The end of the run of small files, from the next task's on, that make about one chunk. */
static size_t end_of_small_files(const pass *trip)
{
    const rowmill_source *source = trip->settings.work->source;
    size_t end = trip->next_task.file;
    for (int64_t bytes = 0;
         trip->next_task.offset == 0 && end < source_count(source) && source_count(source) > 1;
         end++) {
        int64_t size = source_stored_size(source, end);
        bytes += size;
        if (size < 0 || bytes > trip->chunk_size)
            break;
    }
    return end;
}

static void leave_dispatched_file(pass *trip)
{
    input_leave(trip->dispatched_file);
    trip->dispatched_file = NULL;
}

static rowmill_status open_dispatched_file(pass *trip, rowmill_error *error)
{
    const job *work = trip->settings.work;
    size_t index = trip->next_task.file;
    rowmill_status status = input_open(work, index, (interrupter){pass_is_cancelled, trip},
                                       work->threads > 1 ? work->threads : 0, 2 * trip->chunk_size,
                                       &trip->dispatched_file, error);
    if (status != ROWMILL_OK)
        return status;
    cursor start = {.at = {index, 0}};
    if (!cursor_copy(&trip->first_record, trip->at.at.file == index ? &trip->at : &start))
        return error_out_of_memory(error);
    /* Guesses assume the state of the first record, until a later one is verified. */
    if (trip->team.size > 0 && work->adapter->split != NULL)
        trip->first_record.is_at_record =
            reader_warm_up(&trip->own_reader, trip->dispatched_file, &trip->first_record);
    else
        trip->first_record.is_at_record = false;
    return ROWMILL_OK;
}

static rowmill_status cut_range(pass *trip, task *next, rowmill_error *error)
{
    position start = trip->next_task;
    int64_t size = feed_size(trip->dispatched_file->bytes);
    next->file = input_share(trip->dispatched_file);
    next->size = size_task(trip, size - start.offset);
    next->end = (position){start.file, start.offset + next->size};
    if (size >= 0 && next->end.offset + trip->chunk_size / 4 >= size)
        next->end = (position){start.file + 1, 0};
    return cursor_copy(&next->assumed, &trip->first_record) ? ROWMILL_OK
                                                            : error_out_of_memory(error);
}

rowmill_status pass_dispatch(pass *trip, rowmill_error *error)
{
    /* Nobody knows where a compressed file ends until the cursor has passed it. */
    if (trip->at.at.file > trip->next_task.file)
        trip->next_task = (position){trip->at.at.file, 0};
    while (crew_has_room(&trip->team) &&
           position_is_before(trip->next_task, trip->settings.until)) {
        if (trip->dispatched_file != NULL && trip->dispatched_file->index != trip->next_task.file)
            leave_dispatched_file(trip);
        task next = {.start = trip->next_task,
                     .end = {end_of_small_files(trip), 0},
                     .size = trip->chunk_size};
        rowmill_status status = ROWMILL_OK;
        if (next.end.file == next.start.file) {
            /* A file is not opened while the one before is read, unless its turn is near. */
            if (trip->dispatched_file == NULL &&
                trip->next_task.file > trip->at.at.file + (size_t)trip->team.size + 1 &&
                crew_front(&trip->team) != NULL)
                break;
            if (trip->dispatched_file == NULL)
                status = open_dispatched_file(trip, error);
            if (status == ROWMILL_OK)
                status = cut_range(trip, &next, error);
        }
        if (status != ROWMILL_OK) {
            input_leave(next.file);
            leave_dispatched_file(trip);
            return crew_front(&trip->team) == NULL || status == ROWMILL_CANCELLED ? status
                                                                                  : ROWMILL_OK;
        }
        next.end = position_min(next.end, trip->settings.until);
        trip->next_task = next.end;
        crew_push(&trip->team, &next);
    }
    return ROWMILL_OK;
}
