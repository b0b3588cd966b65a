#include "exec/pass/pass.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "adapter/sink_errors.h"
#include "base/error.h"
#include "exec/input/format_registry.h"
#include "table/batch/cast.h"
#include "table/related/table_count.h"

#define LONG_TASK (16 * MIB)
enum { MAX_QUEUED_TASKS = 32, TABLE_TASKS_PER_THREAD = 12 };

/* Files that the ordering thread has opened call this on every thread that waits for them. */
static bool is_cancelled(void *context)
{
    read_pass *pass = context;
    return pthread_equal(pass->ordering_thread, pthread_self())
               ? progress_is_cancelled(&pass->progress)
               : pass->workers.is_stopping;
}

/* Verifying a batch and handing it over is serial work, so a whole table gets few, long tasks.
 * Workers that read by ranges must stay within the part of the input that is cached. */
static int64_t choose_longest_task(const pass_settings *settings, int64_t chunk_size)
{
    const scan_config *config = settings->config;
    if (settings->purpose != PASS_GATHERS_ROWS || config->chunk_size > 0 ||
        settings->max_rows < INT64_MAX || source_range_cache(config->source) != NULL)
        return chunk_size;
    /* Each part of a document brings other tables and another state, which costs each thread a
     * task. */
    int64_t share =
        source_stored_size(config->source, 0) / (TABLE_TASKS_PER_THREAD * MAX(config->threads, 2));
    return MAX(chunk_size, settings->schema->plan->tables ? MIN(share, LONG_TASK) : LONG_TASK);
}

/* Most batches are about as large as their input. Those of a stream may fill half of `memory`. */
static int64_t choose_batch_bytes(const pass_settings *settings, int64_t longest_task)
{
    int64_t growth = settings->purpose == PASS_GATHERS_ROWS ? 8 : 4;
    return MIN(MAX(growth * longest_task, MIB), 512 * MIB);
}

/* Each worker has its own builder and batches, which take memory for every column whatever the
 * size of a task. Some workers fit in what the process needs anyway. */
static int count_affordable_threads(const pass_settings *settings)
{
    const int64_t bytes_per_column = 5 * KIB;
    const int64_t unbudgeted_bytes = 32 * MIB;
    const scan_config *config = settings->config;
    if (settings->purpose == PASS_GATHERS_ROWS)
        return config->threads;
    int64_t worker_bytes = (int64_t)settings->schema->columns.count * bytes_per_column;
    int64_t count = (MIN(config->memory, INT64_MAX / 2) + unbudgeted_bytes) / worker_bytes;
    return (int)MIN(config->threads, MAX(count, 1));
}

static bool start_workers(read_pass *pass, int64_t chunk_size)
{
    const scan_config *config = pass->settings.config;
    int64_t first_size = source_stored_size(config->source, 0);
    bool is_tiny =
        source_count(config->source) == 1 && first_size >= 0 && first_size <= chunk_size / 16;
    int threads = count_affordable_threads(&pass->settings);
    if (threads == 1 || is_tiny)
        return worker_pool_init(&pass->workers, &pass->parser.settings, (task_hook){0}, 0, 1);
    /* A task holds about a chunk of decoded input, and as much again in columns. The queue gets a
     * quarter of `memory`. The rest is for read-ahead, spare slabs and the consumer. */
    int64_t affordable =
        MIN(config->memory / (8 * chunk_size), MAX(MAX_QUEUED_TASKS, 4 * config->threads));
    int size = (int)MIN(threads, MAX(affordable, 2));
    if (pass->settings.after_task.run != NULL)
        size = MIN(size, pass->settings.after_task.max_workers);
    return worker_pool_init(&pass->workers, &pass->parser.settings, pass->settings.after_task, size,
                            (size_t)MAX(affordable, size + 1));
}

/* `reached` counts stored bytes. */
static void fetch_ahead(read_pass *pass, position reached)
{
    int64_t chunks = pass->planner.segments_accepted + !pass->planner.starts_slowly;
    if (chunks > 0)
        prefetcher_follow(&pass->fetcher, reached, pass->settings.until,
                          chunks * pass->parser.settings.chunk_size);
}

static rowmill_status start_pass(read_pass *pass, rowmill_error *error)
{
    const pass_settings *settings = &pass->settings;
    const scan_config *config = settings->config;
    int64_t chunk_size = choose_chunk_size(config, settings->schema);
    /* Without a queue to fill, a wide table gets batches that repay their cost for each column. */
    if (config->chunk_size == 0 && config->threads > 1 && count_affordable_threads(settings) == 1)
        chunk_size = MAX(chunk_size, MIN(config->memory / 12, 2 * MIB));
    int64_t longest_task = choose_longest_task(settings, chunk_size);
    pass->allocator =
        slab_allocator_new(settings->purpose == PASS_GATHERS_ROWS ? 0 : MAX(config->memory / 8, 1));
    if (pass->allocator == NULL ||
        (settings->from != NULL && !cursor_copy(&pass->verified, settings->from)))
        return error_out_of_memory(error);

    builder_settings building = {.plan = settings->schema->plan,
                                 .memory = pass->allocator,
                                 .reads_input = true,
                                 .ignores_filter = settings->ignores_filter,
                                 .skips_values = settings->purpose == PASS_COUNTS_ROWS,
                                 .allows_sparse = settings->allows_sparse ||
                                                  settings->purpose == PASS_INFERS_SCHEMA,
                                 .batch_bytes = choose_batch_bytes(settings, longest_task),
                                 .strategy = settings->strategy};
    rowmill_status status =
        shared_schema_init(&pass->schema, &building, settings->schema, settings->is_frozen, error);
    if (status != ROWMILL_OK)
        return status;

    const char *rejects_path = settings->writes_rejects ? config->rejects : NULL;
    if (settings->writes_rejects)
        pass->rejects =
            (rejects_report){.listener = settings->on_reject, .calls_at_once = settings->is_final};
    pass->parser.settings = (segment_parser_settings){
        .config = config,
        .schema = &pass->schema,
        .cancel = {is_cancelled, pass},
        .chunk_size = chunk_size,
        .counts_all_records = settings->counts_all_records,
        .gives_up_wide_guesses = true,
        .ignores_faults = settings->ignores_filter && building.plan->on_error == ON_ERROR_FAIL,
        .logs_all_rejects = rejects_path != NULL || pass->rejects.listener.call != NULL};
    pass->planner = (task_planner){.workers = &pass->workers,
                                   .parser = &pass->parser,
                                   .longest_task = longest_task,
                                   .affordable_input = INT64_MAX,
                                   .next = pass->verified.at,
                                   .until = settings->until,
                                   .starts_slowly = settings->max_rows < INT64_MAX};
    prefetcher_init(&pass->fetcher, config->source);
    fetch_ahead(pass, pass->verified.at);
    if (!start_workers(pass, chunk_size))
        return error_out_of_memory(error);
    return rejects_open(&pass->rejects, rejects_path, error);
}

rowmill_status pass_new(const pass_settings *settings, read_pass **pass, rowmill_error *error)
{
    read_pass *made = calloc(1, sizeof *made);
    if (made == NULL)
        return error_out_of_memory(error);
    made->settings = *settings;
    progress_init(&made->progress, &settings->progress);
    rowmill_status status = start_pass(made, error);
    if (status != ROWMILL_OK) {
        pass_free(made);
        return status;
    }
    *pass = made;
    return ROWMILL_OK;
}

void pass_resume(read_pass *pass)
{
    if (pass->planner.file != NULL)
        decoded_input_resume(pass->planner.file->bytes);
}

void pass_stop(read_pass *pass)
{
    worker_pool_stop(&pass->workers);
    prefetcher_stop(&pass->fetcher);
    segment_parser_free(&pass->parser);
    pass->parser = (segment_parser){0};
    task_planner_free(&pass->planner);
    pass->has_ended = true;
}

void pass_free(read_pass *pass)
{
    if (pass == NULL)
        return;
    pass_stop(pass);
    left_out_free(&pass->left_out);
    cleaned_free(&pass->cleaned);
    rejects_free(&pass->rejects);
    shared_schema_free(&pass->schema);
    buffer_free(&pass->verified.state);
    slab_allocator_free(pass->allocator);
    free(pass);
}

bool pass_has_misapplied_plan(const read_pass *pass)
{
    const table_plan *plan = pass->schema.current->plan;
    return pass->schema.has_renamed_field && (plan->names_columns || plan->schema != NULL);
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

/* A worker does not know how many rows and errors are left, so a segment that reaches either limit
 * is parsed again. So is one that has gone past the end of the pass. */
static bool is_usable_guess(const read_pass *pass, const parsed_segment *segment)
{
    return cursor_equals(&segment->start, &pass->verified) && has_current_names(pass, segment) &&
           !position_is_before(pass->settings.until, segment->end.at) &&
           rows_counted(pass, segment->figures) < rows_left(pass) &&
           segment->log.rows_rejected + segment->log.values_nulled <= errors_left(pass);
}

/* Merges the schema of a segment that starts at the cursor. It clears `is_valid` if the segment
 * must be parsed again, now under the merged schema. */
static rowmill_status merge_schema(read_pass *pass, parsed_segment *segment, bool is_guess,
                                   bool *is_valid, rowmill_error *error)
{
    *is_valid = true;
    if (segment->schema_update == NULL)
        return ROWMILL_OK;
    rowmill_status status =
        shared_schema_merge(&pass->schema, segment->schema_update, KEEP_WARNINGS, error);
    schema_replace(&segment->schema_update, NULL);
    pass_purpose purpose = pass->settings.purpose;
    /* Flattening needs the values even for the schema, to find the structs that are empty. */
    bool needs_values = purpose == PASS_STREAMS_ROWS || purpose == PASS_GATHERS_ROWS ||
                        (purpose == PASS_INFERS_SCHEMA && pass->schema.current->plan->flatten);
    /* A worker did not know what its segment conflicts with, so it could not say where that is. */
    bool is_informed = has_current_names(pass, segment) && !pass->schema.last_merge_outdated_values;
    *is_valid = status == ROWMILL_OK && !segment->status.has_renamed_field &&
                (!is_guess || is_informed) && !(segment->status.has_dropped_values && needs_values);
    if (status == ROWMILL_OK && pass->schema.current->plan->tables)
        return schema_check_table_count(pass->schema.current, false, error);
    /* If the merge passes `max_columns`, parsing again finds the row at which that happens. */
    return status == ROWMILL_LIMIT_ERROR && is_guess ? ROWMILL_OK : status;
}

/* A guess may have been parsed before a column became text. A write goes on past some such changes,
 * and so needs those rows parsed again. */
static bool has_outdated_values(const read_pass *pass, const parsed_segment *guess)
{
    return pass->settings.after_task.run != NULL && pass->settings.purpose == PASS_STREAMS_ROWS &&
           guess->schema_version != pass->schema.version &&
           batch_cast(guess->rows, pass->schema.current, pass->allocator) == CONVERSION_LOSSY;
}

/* A segment keeps itself within the limit of its file, and this does the same for their sum. A pass
 * that starts in the middle of a file has the limit of the first. */
static rowmill_status count_expansion(read_pass *pass, const parsed_segment *segment,
                                      rowmill_error *error)
{
    const scan_config *config = pass->settings.config;
    pass->expanded_size += segment->expanded_size;
    pass->max_expanded_size += segment->max_expanded_size;
    if (pass->expanded_size <= MAX(pass->max_expanded_size, config->first_header.max_expanded_size))
        return ROWMILL_OK;
    error_repeats_too_much(error);
    error_name_file(error, source_name(config->source, segment->start.at.file), 0);
    return error->status;
}

static rowmill_status accept_segment(read_pass *pass, const parse_task *task,
                                     parsed_segment *segment, rowmill_error *error)
{
    assert(cursor_equals(&segment->start, &pass->verified));
    if (task->file != NULL)
        segment_locate_errors(segment, task->file);
    if (task->file != NULL && segment->error != NULL &&
        format_reads(pass->settings.config->adapter) != READS_CONTAINER)
        input_mention_damage(task->file, segment->error);
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        pass->figures[i] += segment->figures[i];
    if (pass->first_file_with_text == NULL)
        pass->first_file_with_text = segment->first_file_with_text;
    if (!cursor_copy(&pass->verified, &segment->end) ||
        !cleaned_add_all(&pass->cleaned, &segment->cleaned) ||
        !left_out_add_all(&pass->left_out, &segment->left_out, MAX_LEFT_OUT_PATHS, NULL))
        return error_out_of_memory(error);
    if (segment->ends_at_pause && pass->settings.ends_at_pause &&
        (pass->figures[ROWMILL_ROWS_READ] > 0 || pass->settings.config->is_fed))
        pass->settings.until = segment->end.at;
    if (count_expansion(pass, segment, error) != ROWMILL_OK)
        return error->status;
    worker_pool_publish(&pass->workers, &pass->verified);
    progress_advance(&pass->progress, pass->settings.config->source, segment);
    pass->planner.segments_accepted++;
    pass->planner.affordable_input = segment->affordable_input;
    position end = segment->end.at;
    if (rows_left(pass) > 0)
        fetch_ahead(pass, (position){end.file, end.offset > 0 ? segment->stored_bytes : 0});
    return rejects_add(&pass->rejects, &segment->log, error);
}

/* Takes the task's first segment if it is usable, and else discards it. A task that has none left
 * is finished. */
static parsed_segment *take_guess(read_pass *pass, parse_task *task)
{
    parsed_segment *segment = task->segments;
    if (segment == NULL) {
        /* The next task looks back one byte from its start. */
        if (task->file != NULL && task->end.file == task->start.file)
            decoded_input_release(task->file->bytes, task->end.offset - 1);
        worker_pool_pop(&pass->workers);
        return NULL;
    }
    task->segments = segment->next;
    segment->next = NULL;
    if (is_usable_guess(pass, segment))
        return segment;
    segment_free(segment);
    return NULL;
}

static parsed_segment *parse_gap(read_pass *pass, const parse_task *task, position until)
{
    return segment_parser_parse(&pass->parser,
                                &(parse_range){.from = &pass->verified,
                                               .until = until,
                                               .file = task->file,
                                               .max_bytes = MAX(2 * task->size, 64 * KIB),
                                               .max_rows = rows_left(pass),
                                               .max_errors = errors_left(pass)});
}

/* Takes one step through the oldest task, which is done. It sets `next` if it accepts a segment. */
static rowmill_status step_through_task(read_pass *pass, parse_task *task, parsed_segment **next,
                                        rowmill_error *error)
{
    position gap_end = position_min(task->segments != NULL ? task->segments->start.at : task->end,
                                    pass->settings.until);
    bool is_guess = !position_is_before(pass->verified.at, gap_end);
    parsed_segment *segment = is_guess ? take_guess(pass, task) : parse_gap(pass, task, gap_end);
    if (segment == NULL)
        return is_guess ? ROWMILL_OK : error_out_of_memory(error);

    bool is_valid = false;
    rowmill_status status = merge_schema(pass, segment, is_guess, &is_valid, error);
    is_valid = is_valid && !(is_guess && has_outdated_values(pass, segment));
    if (is_valid)
        status = accept_segment(pass, task, segment, error);
    if (is_valid && !is_guess && task->segments == NULL && pass->schema.current->plan->tables)
        worker_pool_retry(&pass->workers, pass->schema.version);
    if (is_valid && status == ROWMILL_OK)
        *next = segment;
    else
        segment_free(segment);
    return status;
}

static rowmill_status find_next_segment(read_pass *pass, parsed_segment **next,
                                        rowmill_error *error)
{
    while (position_is_before(pass->verified.at, pass->settings.until) && rows_left(pass) > 0) {
        if (progress_is_cancelled(&pass->progress))
            return fail_as_cancelled(error);
        rowmill_status status = task_planner_fill(&pass->planner, &pass->verified, error);
        if (status != ROWMILL_OK)
            return status;
        if (!worker_pool_await_front(&pass->workers))
            continue;
        status = step_through_task(pass, worker_pool_front(&pass->workers), next, error);
        if (status != ROWMILL_OK || *next != NULL)
            return status;
    }
    pass_stop(pass);
    return ROWMILL_OK;
}

/* If a partition starts at a wrong guess, good input looks malformed. */
static void mention_guessed_start(rowmill_error *error)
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
    pass->ordering_thread = pthread_self();
    rowmill_status status = find_next_segment(pass, next, error);
    bool ends_in_error = *next != NULL && (*next)->error != NULL;
    if (status != ROWMILL_OK || ends_in_error)
        pass_stop(pass);
    if (ends_in_error && pass->settings.is_from_guessed)
        mention_guessed_start((*next)->error);
    pass->ordering_thread = 0;
    return status;
}

rowmill_status pass_finish(read_pass *pass, rowmill_error *error)
{
    if (pass->settings.purpose != PASS_COUNTS_ROWS)
        pass->settings.purpose = PASS_INFERS_SCHEMA;
    for (;;) {
        parsed_segment *segment = NULL;
        rowmill_status status = pass_next(pass, &segment, error);
        if (segment == NULL)
            return status;
        status = segment_status(segment, error);
        segment_free(segment);
        if (status != ROWMILL_OK)
            return status;
    }
}

rowmill_status pass_run(const pass_settings *settings, read_pass **pass, rowmill_error *error)
{
    rowmill_status status = pass_new(settings, pass, error);
    return status == ROWMILL_OK ? pass_finish(*pass, error) : status;
}
