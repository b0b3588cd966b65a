#include "exec/scan/infer_sample.h"

#include "exec/scan/bind_names.h"
#include "exec/scan/infer_full.h"
#include "exec/scan/report.h"
#include "plan/options.h"

/* An input up to this size is sampled whole. */
#define WHOLE_SAMPLE_BYTES (16 * MIB)

/* A larger one is sampled in windows, or from its start if it cannot be read at any offset. */
#define WINDOW_SAMPLE_BYTES (256 * KIB)
#define UNSEEKABLE_SAMPLE_BYTES (64 * MIB)
enum { WINDOW_COUNT = 32 };

static rowmill_status check_seekable(rowmill_scan *scan, bool *is_seekable, rowmill_error *error)
{
    input_file *file = NULL;
    rowmill_status status =
        input_open(&scan->config, 0, scan_cancel_check(scan), 0, 0, &file, error);
    if (status != ROWMILL_OK)
        return status;
    *is_seekable = decoded_input_size(file->bytes) >= 0;
    input_release(file);
    return ROWMILL_OK;
}

/* Bad input only ends a sample. The stream will get to the same place, and report it there. */
static bool is_fatal(rowmill_status status)
{
    return status == ROWMILL_OUT_OF_MEMORY || status == ROWMILL_CANCELLED;
}

typedef struct {
    position until;
    int64_t good_records;       /* Those before the first bad one; INT64_MAX until that is met. */
    const table_schema *schema; /* Of the last pass under the current binding, or NULL. */
    bool is_final;
} start_sample;

static rowmill_status take_sample(rowmill_scan *scan, start_sample *sample, const read_pass *pass,
                                  bool has_failed, rowmill_error *error)
{
    /* What a bad record adds to the schema depends on how the input was cut, so the next pass stops
     * before it. It counts records, because a late clash of names can change which rows are kept.
     */
    if (has_failed && sample->good_records == INT64_MAX) {
        sample->good_records = pass->figures[ROWMILL_ROWS_READ];
        return ROWMILL_OK;
    }
    plan_binding *binding = scan->binding;
    bool has_seen_all = !has_failed && pass->figures[ROWMILL_ROWS_READ] > 0 &&
                        pass->verified.at.file == source_count(scan->config.source);
    rowmill_status status = scan_rebind(scan, binding, pass->schema.current, has_seen_all, error);
    if (status != ROWMILL_OK)
        return status;
    bool is_rebound = scan->binding != binding;
    schema_replace(&sample->schema, is_rebound ? NULL : schema_retain(pass->schema.current));
    sample->is_final = !is_rebound && !pass_has_misapplied_plan(pass) && !pass_may_lack_marks(pass);
    return ROWMILL_OK;
}

static rowmill_status run_sample(rowmill_scan *scan, start_sample *sample, rowmill_error *error)
{
    pass_settings settings = scan_pass_settings(
        scan, sample->schema != NULL ? sample->schema : scan->binding->head_schema,
        PASS_INFERS_SCHEMA);
    settings.from = NULL;
    settings.until = sample->until;
    settings.ends_at_pause = true;
    settings.counts_all_records = sample->good_records < INT64_MAX;
    if (settings.counts_all_records)
        settings.max_rows = sample->good_records;
    read_pass *pass = NULL;
    rowmill_status status = pass_run(&settings, &pass, error);
    if (pass != NULL && !is_fatal(status))
        status = take_sample(scan, sample, pass, status != ROWMILL_OK, error);
    pass_free(pass);
    return status;
}

rowmill_status scan_sample_start(rowmill_scan *scan, int64_t bytes, const table_schema **schema,
                                 rowmill_error *error)
{
    ASSERT_LOCKED(&scan->lock);
    bool is_seekable = false;
    rowmill_status status = check_seekable(scan, &is_seekable, error);
    if (status != ROWMILL_OK)
        return status;
    start_sample sample = {.until = position_after(scan->config.source, bytes),
                           .good_records = INT64_MAX};
    /* A compressed file may hold any number of bytes, however few it is stored in. */
    if (!is_seekable && source_count(scan->config.source) == 1)
        sample.until = (position){0, bytes};
    while (status == ROWMILL_OK && !sample.is_final)
        status = run_sample(scan, &sample, error);
    *schema = sample.schema;
    return status;
}

static rowmill_status sample_window(segment_parser *parser, position start, rowmill_error *error)
{
    const scan_config *config = parser->settings.config;
    parse_task task = {.size = WINDOW_SAMPLE_BYTES};
    rowmill_status status =
        input_open(config, start.file, parser->settings.cancel, 0, 0, &task.file, error);
    if (status != ROWMILL_OK)
        return is_fatal(status) ? status : ROWMILL_OK;
    if (decoded_input_size(task.file->bytes) < 0 || config->adapter->split == NULL ||
        start.offset < WINDOW_SAMPLE_BYTES)
        start.offset = 0;
    task.start = start;
    task.end = (position){start.file, start.offset + WINDOW_SAMPLE_BYTES};
    task.assumed.at.file = start.file;
    if (start.offset == 0 || segment_parser_seek_record(parser, task.file, &task.assumed))
        task_run(&task, parser);
    /* A window starts at a guess that nothing verifies, so its warnings may be false. */
    for (const parsed_segment *segment = task.segments; segment != NULL && !is_fatal(status);
         segment = segment->next)
        if (segment->schema_update != NULL)
            status = shared_schema_merge(parser->settings.schema, segment->schema_update,
                                         DROP_WARNINGS, error);
    task_free(&task);
    return is_fatal(status) ? status : ROWMILL_OK;
}

/* Windows are numbered from 1. */
static position start_of_window(const rowmill_scan *scan, int64_t number)
{
    int64_t last_start = scan->progress.bytes_total - WINDOW_SAMPLE_BYTES;
    return position_after(scan->config.source,
                          last_start - last_start / WINDOW_COUNT * (WINDOW_COUNT - number));
}

/* The parser reads a byte before each window, and on to the end of its last record. */
static void prefetch_windows(const rowmill_scan *scan, prefetcher *fetcher)
{
    prefetcher_init(fetcher, scan->config.source);
    for (int64_t i = 1; i <= WINDOW_COUNT; i++) {
        position start = start_of_window(scan, i);
        start.offset -= start.offset > 0;
        prefetcher_ask(fetcher, start, WINDOW_SAMPLE_BYTES + WINDOW_SAMPLE_BYTES / 4);
    }
}

/* Adds to the head windows that are spread evenly, up to the very end of the input. It leaves
 * `*sampled` NULL if they lead to a new binding, or change a name. */
static rowmill_status sample_windows(rowmill_scan *scan, const table_schema **sampled,
                                     rowmill_error *error)
{
    plan_binding *binding = scan->binding;
    builder_settings building = schema_settings(binding->plan);
    shared_schema schema;
    segment_parser parser = {.settings = scan_parser_settings(scan, &schema, WINDOW_SAMPLE_BYTES)};
    parser.settings.ignores_faults = true;
    rowmill_status status =
        shared_schema_init(&schema, &building, binding->head_schema, false, error);
    prefetcher fetcher;
    prefetch_windows(scan, &fetcher);
    for (int64_t i = 1; i <= WINDOW_COUNT && status == ROWMILL_OK; i++)
        status = sample_window(&parser, start_of_window(scan, i), error);
    prefetcher_stop(&fetcher);
    segment_parser_free(&parser);
    if (status == ROWMILL_OK)
        status = scan_rebind(scan, binding, schema.current, false, error);
    /* After a clash the windows are read again, since the plan may want a field that it dropped. */
    bool has_misapplied_plan = schema.has_renamed_field && binding->plan->names_columns;
    if (status == ROWMILL_OK && scan->binding == binding && has_misapplied_plan)
        status = schema_merge(binding->plan, binding->head_schema, schema.current,
                              &binding->head_schema, error);
    else if (status == ROWMILL_OK && scan->binding == binding)
        *sampled = schema_retain(schema.current);
    shared_schema_free(&schema);
    return status;
}

static rowmill_status sample_input(rowmill_scan *scan, const table_schema **sampled,
                                   rowmill_error *error)
{
    const table_plan *plan = scan->binding->plan;
    if (plan->infer == INFER_ALL || scan->is_surveyed ||
        options_has(scan->config.options, "survey")) {
        rowmill_status status = scan_infer_full(scan, error);
        if (status != ROWMILL_OK)
            return status;
        *sampled = schema_retain(scan->binding->full_schema);
        return ROWMILL_OK;
    }
    /* The `schema` option declares every column, so there is nothing to infer. */
    if (plan->schema != NULL) {
        *sampled = schema_retain(scan->binding->head_schema);
        return ROWMILL_OK;
    }
    bool is_seekable = false;
    rowmill_status status = check_seekable(scan, &is_seekable, error);
    if (status != ROWMILL_OK)
        return status;
    if (!is_seekable || scan->progress.bytes_total <= WHOLE_SAMPLE_BYTES || plan->limit < INT64_MAX)
        return scan_sample_start(scan, UNSEEKABLE_SAMPLE_BYTES, sampled, error);
    while (status == ROWMILL_OK && *sampled == NULL)
        status = sample_windows(scan, sampled, error);
    return status;
}

static rowmill_status warn_of_sample(rowmill_scan *scan, const table_schema *sampled,
                                     rowmill_error *error)
{
    const rowmill_error *unmatched = scan->binding->unmatched;
    if (unmatched != NULL) {
        rowmill_status status = scan_warn(
            scan, error, "%s; a stream cannot know whether it comes later", unmatched->message);
        if (status != ROWMILL_OK)
            return status;
    }
    return scan_warn_of_schema(scan, sampled, error);
}

rowmill_status scan_infer_stream_schema(rowmill_scan *scan, rowmill_error *error)
{
    ASSERT_LOCKED(&scan->lock);
    if (scan->binding->stream_schema != NULL)
        return ROWMILL_OK;
    const table_schema *sampled = NULL;
    rowmill_status status = sample_input(scan, &sampled, error);
    if (status == ROWMILL_OK)
        status = warn_of_sample(scan, sampled, error);
    if (status != ROWMILL_OK) {
        schema_release(sampled);
        return status;
    }
    assert(sampled->plan == scan->binding->plan);
    scan->binding->stream_schema = sampled;
    return ROWMILL_OK;
}
