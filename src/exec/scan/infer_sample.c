/* Finding a stream's schema before its first batch. No sample depends on a tuning option. */
#include "base/error.h"
#include "exec/scan/scan.h"

#define WHOLE_SAMPLE_BYTES (16 * MIB)
#define UNSEEKABLE_SAMPLE_BYTES (64 * MIB)
#define WINDOW_SAMPLE_BYTES (256 * KIB)
enum { WINDOW_COUNT = 32 };

static rowmill_status is_seekable(rowmill_scan *scan, size_t index, bool *seekable,
                                  rowmill_error *error)
{
    input_file *file = NULL;
    rowmill_status status =
        input_open(&scan->config, index, scan_cancel_check(scan), 0, 0, &file, error);
    *seekable = status == ROWMILL_OK && decoded_input_size(file->bytes) >= 0;
    input_release(file);
    return status;
}

/* A sample that meets bad input ends there: the stream will get there too, and report it. */
static bool is_fatal(rowmill_status status)
{
    return status == ROWMILL_OUT_OF_MEMORY || status == ROWMILL_CANCELLED;
}

static rowmill_status sample_until(rowmill_scan *scan, position until, rowmill_builder **schema,
                                   rowmill_error *error)
{
    int64_t good_records = INT64_MAX;
    rowmill_status status = ROWMILL_OK;
    *schema = NULL;
    for (bool is_outdated = true; is_outdated && status == ROWMILL_OK;) {
        binding *bound = scan->bound;
        pass_settings settings =
            scan_pass_settings(scan, bound, *schema != NULL ? *schema : bound->head);
        settings.from = NULL;
        settings.until = until;
        settings.counts_all_records = good_records < INT64_MAX;
        if (settings.counts_all_records)
            settings.max_rows = good_records;
        read_pass *pass = NULL;
        if ((status = pass_new(&settings, &pass, error)) != ROWMILL_OK) {
            builder_free(*schema);
            *schema = NULL;
            break;
        }
        status = pass_finish(pass, error);
        /* What a bad record has taught depends on how it was parsed, so stop before it. The rows
         * that are kept cannot mark that place: a late clash of names changes which they are. */
        if (status != ROWMILL_OK && !is_fatal(status) && !settings.counts_all_records) {
            good_records = pass->figures[ROWMILL_ROWS_READ];
            status = ROWMILL_OK;
            pass_free(pass);
            continue;
        }
        bool has_seen_all = status == ROWMILL_OK &&
                            pass->at.at.file == source_count(scan->config.source) &&
                            pass->figures[ROWMILL_ROWS_READ] > 0;
        if (!is_fatal(status))
            status = scan_rebind(scan, bound, pass->schema.known, has_seen_all, error);
        is_outdated = scan->bound != bound || pass_has_misapplied_plan(pass);
        builder_free(*schema);
        *schema = NULL;
        if (status == ROWMILL_OK && scan->bound == bound)
            status = schema_copy(bound->plan, pass->schema.known, schema, error);
        pass_free(pass);
    }
    return status;
}

rowmill_status scan_sample_start(rowmill_scan *scan, int64_t bytes, rowmill_builder **schema,
                                 rowmill_error *error)
{
    bool seekable = false;
    rowmill_status status = scan_prepare(scan, error);
    if (status == ROWMILL_OK)
        status = is_seekable(scan, 0, &seekable, error);
    if (status != ROWMILL_OK)
        return status;
    position until = position_after(scan->config.source, bytes);
    /* A compressed file that is stored in fewer bytes may hold any number. */
    if (!seekable && source_count(scan->config.source) == 1)
        until = (position){0, bytes};
    return sample_until(scan, until, schema, error);
}

static rowmill_status sample_window(segment_parser *self, position start, rowmill_error *error)
{
    const scan_config *config = self->settings.config;
    task sample = {.size = WINDOW_SAMPLE_BYTES};
    rowmill_status status =
        input_open(config, start.file, self->settings.cancel, 0, 0, &sample.file, error);
    if (status != ROWMILL_OK)
        return is_fatal(status) ? status : ROWMILL_OK;
    if (decoded_input_size(sample.file->bytes) < 0 || config->adapter->split == NULL ||
        start.offset < WINDOW_SAMPLE_BYTES)
        start.offset = 0;
    sample.start = start;
    sample.end = (position){start.file, start.offset + WINDOW_SAMPLE_BYTES};
    sample.assumed.at.file = start.file;
    if (start.offset == 0 || segment_parser_warm_up(self, sample.file, &sample.assumed))
        task_run(&sample, self);
    for (const parsed_segment *segment = sample.segments; segment != NULL && !is_fatal(status);
         segment = segment->next) {
        /* Only a pass can be sure of its place, and so of a warning. */
        if (segment->lesson != NULL) {
            warnings_free(&segment->lesson->state->warnings);
            status = shared_schema_learn(self->settings.schema, segment->lesson, error);
        }
    }
    task_free(&sample);
    return is_fatal(status) ? status : ROWMILL_OK;
}

/* The head, and windows spread evenly up to the very end. */
static rowmill_status sample_windows(rowmill_scan *scan, rowmill_builder **sampled,
                                     rowmill_error *error)
{
    binding *bound = scan->bound;
    shared_schema schema;
    rowmill_status status =
        shared_schema_init(&schema, &(builder_settings){.plan = bound->plan, .reads_input = true},
                           bound->head, false, error);
    segment_parser self = {.settings = {.config = &scan->config,
                                        .schema = &schema,
                                        .cancel = scan_cancel_check(scan),
                                        .chunk_size = WINDOW_SAMPLE_BYTES,
                                        .overlooks_faults = true}};
    int64_t last_start = scan->progress.bytes_total - WINDOW_SAMPLE_BYTES;
    for (int64_t i = 1; i <= WINDOW_COUNT && status == ROWMILL_OK; i++) {
        int64_t start = last_start - last_start / WINDOW_COUNT * (WINDOW_COUNT - i);
        status = sample_window(&self, position_after(scan->config.source, start), error);
    }
    segment_parser_free(&self);
    if (status == ROWMILL_OK)
        status = scan_rebind(scan, bound, schema.known, false, error);
    if (status == ROWMILL_OK && scan->bound == bound)
        status = schema_copy(bound->plan, schema.known, sampled, error);
    shared_schema_free(&schema);
    return status == ROWMILL_OK && scan->bound != bound ? sample_windows(scan, sampled, error)
                                                        : status;
}

static rowmill_status sample(rowmill_scan *scan, rowmill_builder **sampled, rowmill_error *error)
{
    const table_plan *plan = scan->bound->plan;
    if (plan->infer == INFER_ALL || options_has(scan->config.options, "survey")) {
        rowmill_status status = scan_settle(scan, error);
        return status == ROWMILL_OK
                   ? schema_copy(scan->bound->plan, scan->bound->settled, sampled, error)
                   : status;
    }
    if (plan->schema != NULL)
        return schema_copy(plan, scan->bound->head, sampled, error);
    bool seekable = false;
    rowmill_status status = is_seekable(scan, 0, &seekable, error);
    if (status != ROWMILL_OK)
        return status;
    int64_t total = scan->progress.bytes_total;
    if (seekable && total > WHOLE_SAMPLE_BYTES && plan->limit == INT64_MAX)
        return sample_windows(scan, sampled, error);
    return scan_sample_start(scan, UNSEEKABLE_SAMPLE_BYTES, sampled, error);
}

rowmill_status scan_freeze(rowmill_scan *scan, rowmill_error *error)
{
    rowmill_status status = scan_prepare(scan, error);
    if (status != ROWMILL_OK || scan->bound->frozen != NULL)
        return status;
    rowmill_builder *sampled = NULL;
    status = sample(scan, &sampled, error);
    if (status != ROWMILL_OK)
        return status;
    binding *bound = scan->bound;
    bound->frozen = sampled;
    if (bound->unmatched != NULL)
        status = scan_warn(scan, error, "%s; a stream cannot know whether it comes later",
                           bound->unmatched->message);
    return status == ROWMILL_OK ? scan_warn_of_schema(scan, sampled, error) : status;
}
