/* Stitching. */
#include "exec/pass/pass.h"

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

static void report_progress(read_pass *pass)
{
    const progress_meter *meter = &pass->settings.progress;
    if (meter->report == NULL || pass->is_cancelled)
        return;
    pass->reported_at = now_ms();
    pass->is_cancelled = !meter->report(meter->context, pass->bytes_done, meter->bytes_total);
}

bool pass_is_cancelled(void *context)
{
    read_pass *pass = context;
    if (!pthread_equal(pass->stitcher, pthread_self()))
        return pass->workers.is_stopping;
    if (pass->settings.progress.report != NULL &&
        now_ms() - pass->reported_at >= PROGRESS_INTERVAL_MS)
        report_progress(pass);
    return pass->is_cancelled;
}

static bool is_one_task(const read_pass *pass)
{
    const scan_config *config = pass->settings.config;
    int64_t size = source_stored_size(config->source, 0);
    return source_count(config->source) == 1 && size >= 0 && size <= pass->chunk_size / 16;
}

static rowmill_status start(read_pass *pass, rowmill_error *error)
{
    const pass_settings *settings = &pass->settings;
    const scan_config *config = settings->config;
    pass_size_tasks(pass);
    pass->memory = slab_allocator_new(settings->gathers ? 0 : config->memory / 8 + 1);
    builder_settings building = {.plan = settings->plan,
                                 .memory = pass->memory,
                                 .reads_input = true,
                                 .skips_values = settings->skips_values,
                                 .batch_bytes = MIN(MAX(8 * pass->longest_task, MIB), 512 * MIB),
                                 .strategy = settings->strategy};
    rowmill_status status =
        shared_schema_init(&pass->schema, &building, settings->model, settings->is_frozen, error);
    if (status != ROWMILL_OK)
        return status;
    pass->own_parser.settings = (segment_parser_settings){
        .config = config,
        .schema = &pass->schema,
        .cancel = {pass_is_cancelled, pass},
        .chunk_size = pass->chunk_size,
        .counts_all_records = settings->counts_all_records,
        .drops_crowded_guesses = true,
        .logs_all_rejects = settings->writes_rejects && config->rejects != NULL};
    /* A task holds about a chunk of input, if that is decoded, and as much again of columns. The
     * queue gets a quarter of the budget: the rest is for read-ahead, slabs and the consumer. */
    int64_t affordable =
        MIN(config->memory / (8 * pass->chunk_size), MAX(MAX_QUEUED_TASKS, 4 * config->threads));
    int workers = config->threads == 1 || is_one_task(pass)
                      ? 0
                      : (int)MIN(config->threads, MAX(affordable, 2));
    size_t capacity = workers == 0 ? 1 : (size_t)MAX(affordable, workers + 1);
    if (pass->memory == NULL ||
        !worker_pool_init(&pass->workers, &pass->own_parser.settings, workers, capacity) ||
        (settings->from != NULL && !cursor_copy(&pass->at, settings->from)))
        return error_out_of_memory(error);
    pass->next_task = pass->at.at;
    return rejects_open(&pass->rejects,
                        pass->own_parser.settings.logs_all_rejects ? config->rejects : NULL, error);
}

rowmill_status pass_new(const pass_settings *settings, read_pass **made, rowmill_error *error)
{
    read_pass *pass = calloc(1, sizeof *pass);
    if (pass == NULL)
        return error_out_of_memory(error);
    pass->settings = *settings;
    pass->reported_at = now_ms();
    rowmill_status status = start(pass, error);
    if (status == ROWMILL_OK)
        *made = pass;
    else
        pass_free(pass);
    return status;
}

void pass_stop(read_pass *pass)
{
    worker_pool_stop(&pass->workers);
    segment_parser_free(&pass->own_parser);
    pass->own_parser = (segment_parser){0};
    input_release(pass->dispatched_file);
    pass->dispatched_file = NULL;
    pass->has_ended = true;
}

void pass_free(read_pass *pass)
{
    if (pass == NULL)
        return;
    pass_stop(pass);
    rejects_free(&pass->rejects);
    shared_schema_free(&pass->schema);
    buffer_free(&pass->at.state);
    buffer_free(&pass->first_record.state);
    slab_allocator_free(pass->memory);
    free(pass);
}

static int64_t rows_counted(const read_pass *pass, const int64_t *figures)
{
    return figures[pass->settings.counts_all_records ? ROWMILL_ROWS_READ : ROWMILL_ROWS_KEPT];
}

static int64_t rows_left(const read_pass *pass)
{
    int64_t limit = pass->settings.max_rows;
    return limit == INT64_MAX ? limit : limit - rows_counted(pass, pass->figures);
}

static int64_t errors_left(const read_pass *pass)
{
    return pass->settings.config->max_errors - pass->figures[ROWMILL_ROWS_REJECTED] -
           pass->figures[ROWMILL_VALUES_NULLED];
}

static bool has_current_names(const read_pass *pass, const parsed_segment *segment)
{
    return segment->schema_version >= pass->schema.names_version;
}

/* A guess knows of no budget, so one that reaches a budget is parsed again with it. The same goes
 * for the end of the pass, which a guess may overrun by whole records. */
static bool is_usable_guess(const read_pass *pass, const parsed_segment *segment)
{
    return cursor_equals(&segment->start, &pass->at) && has_current_names(pass, segment) &&
           !position_is_before(pass->settings.until, segment->end.at) &&
           rows_counted(pass, segment->figures) < rows_left(pass) &&
           segment->log.rows_rejected + segment->log.values_nulled <= errors_left(pass);
}

/* Learns from a segment that starts at the cursor, and tells whether it is good as it is. */
static rowmill_status learn(read_pass *pass, parsed_segment *segment, bool is_guess, bool *is_good,
                            rowmill_error *error)
{
    rowmill_status status = ROWMILL_OK;
    *is_good = true;
    if (segment->lesson == NULL)
        return status;
    bool has_renamed = segment->lesson->state->has_renamed;
    status = shared_schema_learn(&pass->schema, segment->lesson, error);
    builder_free(segment->lesson);
    segment->lesson = NULL;
    *is_good = status == ROWMILL_OK && !has_renamed &&
               (!is_guess || has_current_names(pass, segment)) &&
               !(segment->has_lost_values && pass->settings.needs_rows);
    /* Too many columns in all: parsing it again finds the row that brings one too many. */
    return status == ROWMILL_LIMIT_ERROR && is_guess ? ROWMILL_OK : status;
}

static void note_progress(read_pass *pass, const parsed_segment *segment)
{
    const rowmill_source *source = pass->settings.config->source;
    for (; pass->files_done < segment->end.at.file; pass->files_done++)
        pass->bytes_before_file += MAX(source_stored_size(source, pass->files_done), 0);
    int64_t done =
        pass->bytes_before_file + (segment->end.at.offset > 0 ? segment->stored_bytes : 0);
    pass->bytes_done = MAX(pass->bytes_done, done);
    report_progress(pass);
}

static rowmill_status accept(read_pass *pass, const task *front, parsed_segment *segment,
                             rowmill_error *error)
{
    if (front->file != NULL)
        segment_place(segment, front->file);
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        pass->figures[i] += segment->figures[i];
    if (!cursor_copy(&pass->at, &segment->end))
        return error_out_of_memory(error);
    worker_pool_publish(&pass->workers, &pass->at);
    note_progress(pass, segment);
    return rejects_add(&pass->rejects, &segment->log, error);
}

static parsed_segment *take_first(task *front)
{
    parsed_segment *segment = front->segments;
    front->segments = segment->next;
    segment->next = NULL;
    return segment;
}

static void finish_task(read_pass *pass, const task *front)
{
    /* The next task looks back one byte from its start. */
    if (front->file != NULL && front->end.file == front->start.file)
        decoded_input_release(front->file->bytes, front->end.offset - 1);
    worker_pool_pop(&pass->workers);
}

/* Takes one step through the oldest task, which may give a segment that starts at the cursor. */
static rowmill_status step(read_pass *pass, task *front, parsed_segment **segment, bool *is_guess,
                           rowmill_error *error)
{
    const parsed_segment *first = front->segments;
    position target =
        position_min(first != NULL ? first->start.at : front->end, pass->settings.until);
    *is_guess = !position_is_before(pass->at.at, target);
    if (!*is_guess) {
        *segment = segment_parser_parse(&pass->own_parser,
                                        &(parse_range){.from = &pass->at,
                                                       .until = target,
                                                       .file = front->file,
                                                       .max_bytes = MAX(2 * front->size, 64 * KIB),
                                                       .max_rows = rows_left(pass),
                                                       .max_errors = errors_left(pass)});
        return *segment != NULL ? ROWMILL_OK : error_out_of_memory(error);
    }
    if (first == NULL)
        finish_task(pass, front);
    else if (is_usable_guess(pass, first))
        *segment = take_first(front);
    else
        segment_free(take_first(front));
    return ROWMILL_OK;
}

static rowmill_status stitch(read_pass *pass, parsed_segment **next, rowmill_error *error)
{
    while (position_is_before(pass->at.at, pass->settings.until) && rows_left(pass) > 0) {
        if (pass_is_cancelled(pass))
            return rowmill_error_set(error, ROWMILL_CANCELLED, "the read was cancelled");
        rowmill_status status = pass_dispatch(pass, error);
        if (status != ROWMILL_OK)
            return status;
        if (!worker_pool_await_front(&pass->workers))
            continue;

        task *front = worker_pool_front(&pass->workers);
        parsed_segment *segment = NULL;
        bool is_guess = false;
        bool is_good = false;
        status = step(pass, front, &segment, &is_guess, error);
        if (segment != NULL)
            status = learn(pass, segment, is_guess, &is_good, error);
        if (is_good)
            status = accept(pass, front, segment, error);
        if (is_good && status == ROWMILL_OK) {
            *next = segment;
            return ROWMILL_OK;
        }
        segment_free(segment);
        if (status != ROWMILL_OK)
            return status;
    }
    pass_stop(pass);
    return rejects_commit(&pass->rejects, error);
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

rowmill_status pass_next(read_pass *pass, parsed_segment **next, rowmill_error *error)
{
    *next = NULL;
    if (pass->has_ended)
        return ROWMILL_OK;
    pass->stitcher = pthread_self();
    rowmill_status status = stitch(pass, next, error);
    if (status != ROWMILL_OK || (*next != NULL && (*next)->error != NULL))
        pass_stop(pass);
    if (pass->settings.is_from_guessed && *next != NULL && (*next)->error != NULL)
        blame_guess((*next)->error);
    pass->stitcher = 0;
    return status;
}

rowmill_status pass_finish(read_pass *pass, rowmill_error *error)
{
    pass->settings.needs_rows = false;
    parsed_segment *segment = NULL;
    rowmill_status status = ROWMILL_OK;
    while (status == ROWMILL_OK && (status = pass_next(pass, &segment, error)) == ROWMILL_OK &&
           segment != NULL) {
        if (segment->error != NULL) {
            *error = *segment->error;
            status = error->status;
        }
        segment_free(segment);
    }
    return status;
}
