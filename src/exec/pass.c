/* Stitching. */
#include "exec/pass.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/error.h"

enum { MAX_QUEUED_TASKS = 32, PROGRESS_INTERVAL_MS = 100 };

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void report_progress(pass *trip)
{
    const progress_meter *meter = &trip->settings.progress;
    if (meter->report == NULL || trip->is_cancelled)
        return;
    trip->reported_at = now_ms();
    trip->is_cancelled = !meter->report(meter->context, trip->bytes_done, meter->bytes_total);
}

bool pass_is_cancelled(void *context)
{
    pass *trip = context;
    if (!pthread_equal(trip->stitcher, pthread_self()))
        return trip->team.is_stopping;
    if (trip->settings.progress.report != NULL &&
        now_ms() - trip->reported_at >= PROGRESS_INTERVAL_MS)
        report_progress(trip);
    return trip->is_cancelled;
}

static bool is_one_task(const pass *trip)
{
    const job *work = trip->settings.work;
    int64_t size = source_stored_size(work->source, 0);
    return source_count(work->source) == 1 && size >= 0 && size <= trip->chunk_size / 16;
}

static rowmill_status start(pass *trip, rowmill_error *error)
{
    const pass_settings *settings = &trip->settings;
    const job *work = settings->work;
    pass_size_tasks(trip);
    trip->memory = slab_allocator_new(settings->gathers ? 0 : work->memory / 8 + 1);
    builder_settings building = {.plan = settings->plan,
                                 .memory = trip->memory,
                                 .reads_input = true,
                                 .skips_values = settings->skips_values,
                                 .batch_bytes = MIN(MAX(8 * trip->longest_task, MIB), 512 * MIB),
                                 .strategy = settings->strategy};
    rowmill_status status =
        shared_schema_init(&trip->schema, &building, settings->model, settings->is_frozen, error);
    if (status != ROWMILL_OK)
        return status;
    trip->own_reader.settings =
        (reader_settings){.work = work,
                          .schema = &trip->schema,
                          .waits = {pass_is_cancelled, trip},
                          .chunk_size = trip->chunk_size,
                          .counts_all_records = settings->counts_all_records,
                          .drops_crowded_guesses = true,
                          .logs_all_rejects = settings->writes_rejects && work->rejects != NULL};
    /* A task holds about a chunk of input, if that is decoded, and as much again of columns. The
     * queue gets a quarter of the budget: the rest is for read-ahead, slabs and the consumer. */
    int64_t affordable =
        MIN(work->memory / (8 * trip->chunk_size), MAX(MAX_QUEUED_TASKS, 4 * work->threads));
    int workers =
        work->threads == 1 || is_one_task(trip) ? 0 : (int)MIN(work->threads, MAX(affordable, 2));
    size_t capacity = workers == 0 ? 1 : (size_t)MAX(affordable, workers + 1);
    if (trip->memory == NULL ||
        !crew_init(&trip->team, &trip->own_reader.settings, workers, capacity) ||
        (settings->from != NULL && !cursor_copy(&trip->at, settings->from)))
        return error_out_of_memory(error);
    trip->next_task = trip->at.at;
    return rejects_open(&trip->rejects,
                        trip->own_reader.settings.logs_all_rejects ? work->rejects : NULL, error);
}

rowmill_status pass_new(const pass_settings *settings, pass **made, rowmill_error *error)
{
    pass *trip = calloc(1, sizeof *trip);
    if (trip == NULL)
        return error_out_of_memory(error);
    trip->settings = *settings;
    trip->reported_at = now_ms();
    rowmill_status status = start(trip, error);
    if (status == ROWMILL_OK)
        *made = trip;
    else
        pass_free(trip);
    return status;
}

void pass_stop(pass *trip)
{
    crew_stop(&trip->team);
    reader_free(&trip->own_reader);
    trip->own_reader = (segment_reader){0};
    input_leave(trip->dispatched_file);
    trip->dispatched_file = NULL;
    trip->has_ended = true;
}

void pass_free(pass *trip)
{
    if (trip == NULL)
        return;
    pass_stop(trip);
    rejects_free(&trip->rejects);
    shared_schema_free(&trip->schema);
    buffer_free(&trip->at.state);
    buffer_free(&trip->first_record.state);
    slab_allocator_free(trip->memory);
    free(trip);
}

static int64_t rows_counted(const pass *trip, const int64_t *figures)
{
    return figures[trip->settings.counts_all_records ? ROWMILL_ROWS_READ : ROWMILL_ROWS_KEPT];
}

static int64_t rows_left(const pass *trip)
{
    int64_t limit = trip->settings.max_rows;
    return limit == INT64_MAX ? limit : limit - rows_counted(trip, trip->figures);
}

static int64_t errors_left(const pass *trip)
{
    return trip->settings.work->max_errors - trip->figures[ROWMILL_ROWS_REJECTED] -
           trip->figures[ROWMILL_VALUES_NULLED];
}

static bool has_current_names(const pass *trip, const segment *piece)
{
    return piece->schema_version >= trip->schema.names_version;
}

/* A guess knows of no budget, so one that reaches a budget is parsed again with it. The same goes
 * for the end of the pass, which a guess may overrun by whole records. */
static bool is_usable_guess(const pass *trip, const segment *piece)
{
    return cursor_equals(&piece->start, &trip->at) && has_current_names(trip, piece) &&
           !position_is_before(trip->settings.until, piece->end.at) &&
           rows_counted(trip, piece->figures) < rows_left(trip) &&
           piece->log.rows_rejected + piece->log.values_nulled <= errors_left(trip);
}

/* Learns from a segment that starts at the cursor, and tells whether it is good as it is. */
static rowmill_status learn(pass *trip, segment *piece, bool is_guess, bool *is_good,
                            rowmill_error *error)
{
    rowmill_status status = ROWMILL_OK;
    *is_good = true;
    if (piece->lesson == NULL)
        return status;
    bool has_renamed = piece->lesson->state->has_renamed;
    status = shared_schema_learn(&trip->schema, piece->lesson, error);
    builder_free(piece->lesson);
    piece->lesson = NULL;
    *is_good = status == ROWMILL_OK && !has_renamed &&
               (!is_guess || has_current_names(trip, piece)) &&
               !(piece->has_lost_values && trip->settings.needs_rows);
    /* Too many columns in all: parsing it again finds the row that brings one too many. */
    return status == ROWMILL_LIMIT_ERROR && is_guess ? ROWMILL_OK : status;
}

static void note_progress(pass *trip, const segment *piece)
{
    const rowmill_source *source = trip->settings.work->source;
    for (; trip->files_done < piece->end.at.file; trip->files_done++)
        trip->bytes_before_file += MAX(source_stored_size(source, trip->files_done), 0);
    int64_t done = trip->bytes_before_file + (piece->end.at.offset > 0 ? piece->stored_bytes : 0);
    trip->bytes_done = MAX(trip->bytes_done, done);
    report_progress(trip);
}

static rowmill_status accept(pass *trip, const task *front, segment *piece, rowmill_error *error)
{
    if (front->file != NULL)
        segment_place(piece, front->file);
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        trip->figures[i] += piece->figures[i];
    if (!cursor_copy(&trip->at, &piece->end))
        return error_out_of_memory(error);
    crew_publish(&trip->team, &trip->at);
    note_progress(trip, piece);
    return rejects_add(&trip->rejects, &piece->log, error);
}

static segment *take_first(task *front)
{
    segment *piece = front->segments;
    front->segments = piece->next;
    piece->next = NULL;
    return piece;
}

static void finish_task(pass *trip, const task *front)
{
    /* The next task looks back one byte from its start. */
    if (front->file != NULL && front->end.file == front->start.file)
        feed_release(front->file->bytes, front->end.offset - 1);
    crew_pop(&trip->team);
}

/* Takes one step through the oldest task, which may give a segment that starts at the cursor. */
static rowmill_status step(pass *trip, task *front, segment **piece, bool *is_guess,
                           rowmill_error *error)
{
    const segment *first = front->segments;
    position target =
        position_min(first != NULL ? first->start.at : front->end, trip->settings.until);
    *is_guess = !position_is_before(trip->at.at, target);
    if (!*is_guess) {
        *piece =
            reader_parse(&trip->own_reader, &(stretch){.from = &trip->at,
                                                       .until = target,
                                                       .file = front->file,
                                                       .max_bytes = MAX(2 * front->size, 64 * KIB),
                                                       .max_rows = rows_left(trip),
                                                       .max_errors = errors_left(trip)});
        return *piece != NULL ? ROWMILL_OK : error_out_of_memory(error);
    }
    if (first == NULL)
        finish_task(trip, front);
    else if (is_usable_guess(trip, first))
        *piece = take_first(front);
    else
        segment_free(take_first(front));
    return ROWMILL_OK;
}

static rowmill_status stitch(pass *trip, segment **next, rowmill_error *error)
{
    while (position_is_before(trip->at.at, trip->settings.until) && rows_left(trip) > 0) {
        if (pass_is_cancelled(trip))
            return rowmill_error_set(error, ROWMILL_CANCELLED, "the read was cancelled");
        rowmill_status status = pass_dispatch(trip, error);
        if (status != ROWMILL_OK)
            return status;
        if (!crew_await_front(&trip->team))
            continue;

        task *front = crew_front(&trip->team);
        segment *piece = NULL;
        bool is_guess = false;
        bool is_good = false;
        status = step(trip, front, &piece, &is_guess, error);
        if (piece != NULL)
            status = learn(trip, piece, is_guess, &is_good, error);
        if (is_good)
            status = accept(trip, front, piece, error);
        if (is_good && status == ROWMILL_OK) {
            *next = piece;
            return ROWMILL_OK;
        }
        segment_free(piece);
        if (status != ROWMILL_OK)
            return status;
    }
    pass_stop(trip);
    return rejects_commit(&trip->rejects, error);
}

/* From a wrong start, good input looks bad. */
static void blame_guess(rowmill_error *error)
{
    size_t size = strlen(error->message);
    if (error->status == ROWMILL_PARSE_ERROR || error->status == ROWMILL_SCHEMA_ERROR ||
        error->status == ROWMILL_LIMIT_ERROR)
        (void)snprintf(error->message + size, sizeof error->message - size,
                       "; the start of this partition was guessed, so if the input is "
                       "sound, " EXACT_PLANNING_CURE);
}

rowmill_status pass_next(pass *trip, segment **next, rowmill_error *error)
{
    *next = NULL;
    if (trip->has_ended)
        return ROWMILL_OK;
    trip->stitcher = pthread_self();
    rowmill_status status = stitch(trip, next, error);
    if (status != ROWMILL_OK || (*next != NULL && (*next)->error != NULL))
        pass_stop(trip);
    if (trip->settings.is_from_guessed && *next != NULL && (*next)->error != NULL)
        blame_guess((*next)->error);
    trip->stitcher = 0;
    return status;
}

rowmill_status pass_finish(pass *trip, rowmill_error *error)
{
    trip->settings.needs_rows = false;
    segment *piece = NULL;
    rowmill_status status = ROWMILL_OK;
    while (status == ROWMILL_OK && (status = pass_next(trip, &piece, error)) == ROWMILL_OK &&
           piece != NULL) {
        if (piece->error != NULL) {
            *error = *piece->error;
            status = error->status;
        }
        segment_free(piece);
    }
    return status;
}
