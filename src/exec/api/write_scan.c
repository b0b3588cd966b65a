/* Writing a scan to an output. Like a stream, it holds the scan's lock only to start and to
 * conclude a pass. */
#include "base/error.h"
#include "exec/api/save_schema.h"
#include "exec/scan/access.h"
#include "exec/scan/held_rejects.h"
#include "exec/scan/infer_full.h"
#include "exec/scan/infer_sample.h"
#include "exec/scan/prepare.h"
#include "exec/scan/report.h"
#include "exec/stream/late_change.h"
#include "exec/stream/start.h"
#include "exec/tables/write_tables.h"
#include "exec/write/write_pass.h"

/* A sample is parsed twice, so a write first tries a short one. If the columns then change within
 * the usual sample, it starts again from that, without a warning. */
#define SHORT_SAMPLE_BYTES (512 * KIB)

typedef struct {
    rowmill_scan *scan;
    write_options options;
    rowmill_output *output;
    plan_binding *binding; /* The scan's, when the current pass began. */
    bool is_short_sample_refuted;
    bool is_abandoned; /* The last attempt was the one that refuted it. */
} scan_write;

static rowmill_status refuse_own_files(const scan_write *job, rowmill_error *error)
{
    const scan_config *config = &job->scan->config;
    const atomic_file *file = job->output->file;
    const char *target = file != NULL ? atomic_file_target(file) : NULL;
    if (target == NULL)
        return ROWMILL_OK;
    const char *dtd = rowmill_options_get(config->options, "dtd");
    if (source_includes_file(config->source, target) ||
        (dtd != NULL && atomic_file_is_at(file, dtd)) ||
        (config->schema_path != NULL && atomic_file_is_at(file, config->schema_path)))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "the output %s is also an input: choose another file",
                                 job->output->name);
    if (config->save_schema != NULL && atomic_file_is_at(file, config->save_schema))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "the output %s is also the save_schema file: choose another",
                                 job->output->name);
    if (config->rejects != NULL && atomic_file_is_at(file, config->rejects))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "the output %s is also the rejects file: choose another",
                                 job->output->name);
    return ROWMILL_OK;
}

static rowmill_status open_output(const scan_write *job, rowmill_error *error)
{
    job->output->cancel = scan_cancel_check(job->scan);
    if (writes_parts(&job->options))
        return output_open_folder(job->output, job->options.extension,
                                  (earlier_parts_rule)job->options.if_exists, error);
    rowmill_status status = output_open(job->output, error);
    return status == ROWMILL_OK ? refuse_own_files(job, error) : status;
}

static late_change_policy choose_policy(const scan_write *job)
{
    const rowmill_scan *scan = job->scan;
    if (output_is_temporary(job->output) && scan_can_widen(scan))
        return LATE_CHANGE_RESTARTS;
    /* Partitions have agreed on one schema, and `on_unknown` asks to keep to the sample's. The
     * parts of a folder are read as one table. */
    bool is_bound =
        scan->is_surveyed || scan->binding->plan->ignores_unknown || writes_parts(&job->options);
    return job->options.format == WRITE_JSON_LINES && !is_bound ? LATE_CHANGE_GOES_ON
                                                                : LATE_CHANGE_FAILS;
}

/* Names in the options are bound to the fields of the sample, so they need the usual one. */
static bool tries_short_sample(const scan_write *job, late_change_policy policy)
{
    const plan_binding *binding = job->scan->binding;
    return policy == LATE_CHANGE_RESTARTS && !job->is_short_sample_refuted &&
           binding->full_schema == NULL && !plan_needs_binding(binding->plan) &&
           job->options.partition_count == 0;
}

static rowmill_status infer_start(rowmill_scan *scan, late_change_policy policy, bool is_short,
                                  const table_schema **schema, rowmill_error *error)
{
    if (policy == LATE_CHANGE_RESTARTS)
        return scan_infer_widening_start(
            scan, is_short ? SHORT_SAMPLE_BYTES : WIDENING_SAMPLE_BYTES, schema, error);
    rowmill_status status = scan_infer_stream_schema(scan, error);
    if (status != ROWMILL_OK)
        return status;
    source_stop_spooling(scan->config.source);
    *schema = schema_retain(scan->binding->stream_schema);
    return ROWMILL_OK;
}

static rowmill_status start_pass(scan_write *job, write_pass *writing, rowmill_error *error)
{
    rowmill_scan *scan = job->scan;
    if (job->options.format != WRITE_PARQUET && !output_is_temporary(job->output))
        scan_heed_pauses(scan);
    rowmill_status status = scan_prepare(scan, error);
    if (status != ROWMILL_OK)
        return status;
    late_change_policy policy = choose_policy(job);
    const table_schema *schema = NULL;
    bool is_short = tries_short_sample(job, policy);
    status = infer_start(scan, policy, is_short, &schema, error);
    job->binding = scan->binding;
    if (status == ROWMILL_OK)
        status = write_pass_init(writing, scan, schema, policy, &job->options, job->output, error);
    schema_release(schema);
    if (is_short)
        writing->tentative_until = position_after(scan->config.source, WIDENING_SAMPLE_BYTES);
    return status;
}

static rowmill_status review_output(write_pass *writing, rowmill_error *error)
{
    warning_list warnings = {0};
    rowmill_status status = write_pass_review(writing, &warnings, error);
    for (size_t i = 0; i < warnings.count && status == ROWMILL_OK; i++)
        status = scan_warn(writing->scan, error, "%s", warnings.items[i]);
    warnings_free(&warnings);
    return status;
}

static rowmill_status review_folder(const scan_write *job, rowmill_error *error)
{
    part_folder *folder = job->output->folder;
    rowmill_status status = part_folder_plan(folder, error);
    for (size_t i = 0; i < folder->outdated.count && status == ROWMILL_OK; i++)
        if (source_includes_file(job->scan->config.source, folder->outdated.items[i]))
            status = rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                       "the output %s is also an input: choose another folder",
                                       folder->outdated.items[i]);
    if (status != ROWMILL_OK || folder->other == NULL)
        return status;
    return scan_warn(job->scan, error,
                     "%s is not a part and stays, but readers of the folder will take it for one",
                     folder->other);
}

/* Keeps the schema of a pass that could widen it. Returns ROWMILL_WIDENED if a late field has
 * changed what the options mean. */
static rowmill_status conclude_full_pass(const scan_write *job, const write_pass *writing,
                                         rowmill_error *error)
{
    rowmill_status status = scan_lock(job->scan, error);
    if (status != ROWMILL_OK)
        return status;
    bool is_outdated = false;
    status = scan_conclude_full_pass(job->scan, job->binding, writing->pass, &is_outdated, error);
    scan_unlock(job->scan);
    return status == ROWMILL_OK && is_outdated ? fail_as_widened(NULL, error) : status;
}

/* The warnings come first, so that under `strict` a pipe gets no Parquet footer. */
static rowmill_status complete_output(const scan_write *job, write_pass *writing,
                                      rowmill_error *error)
{
    rowmill_status status = writing->policy == LATE_CHANGE_RESTARTS
                                ? conclude_full_pass(job, writing, error)
                                : scan_conclude_pass(job->scan, writing->pass, error);
    if (status != ROWMILL_OK)
        return status;
    status = scan_deliver_rejects(job->scan, error);
    if (status != ROWMILL_OK)
        return status;
    status = review_output(writing, error);
    if (status != ROWMILL_OK)
        return status;
    status = write_pass_finish(writing, error);
    if (status == ROWMILL_OK && job->output->folder != NULL)
        status = review_folder(job, error);
    if (status != ROWMILL_OK)
        return status;
    status = scan_save_schema(job->scan, writing->pass->schema.current, error);
    return status == ROWMILL_OK ? output_commit(job->output, error) : status;
}

static rowmill_status run_pass(scan_write *job, write_pass *writing, rowmill_error *error)
{
    rowmill_status status = write_pass_run(writing, error);
    job->is_abandoned = status == ROWMILL_WIDENED && writing->is_tentative;
    job->is_short_sample_refuted |= job->is_abandoned;
    if (job->is_abandoned)
        return status;
    scan_count_pass(job->scan);
    if (status == ROWMILL_OK)
        return complete_output(job, writing, error);
    if (status != ROWMILL_WIDENED)
        return status;
    rowmill_error cause = *error;
    status = conclude_full_pass(job, writing, error);
    if (status != ROWMILL_OK && status != ROWMILL_WIDENED)
        return status;
    *error = cause;
    return ROWMILL_WIDENED;
}

/* After ROWMILL_WIDENED, the next attempt starts from all that this one has inferred. */
static rowmill_status attempt_write(scan_write *job, rowmill_error *error)
{
    rowmill_status status = scan_lock(job->scan, error);
    if (status != ROWMILL_OK)
        return status;
    write_pass writing = {0};
    status = start_pass(job, &writing, error);
    scan_unlock(job->scan);
    if (status == ROWMILL_OK)
        status = run_pass(job, &writing, error);
    write_pass_free(&writing);
    return status;
}

static rowmill_status start_again(const scan_write *job, rowmill_error *error)
{
    if (job->is_abandoned)
        return output_start_again(job->output, error);
    rowmill_error cause = *error;
    rowmill_status status = scan_warn(
        job->scan, error, "writing again from the start, with a wider schema: %s", cause.message);
    return status == ROWMILL_OK ? output_start_again(job->output, error) : status;
}

static rowmill_status write_scan(scan_write *job, const rowmill_options *options,
                                 rowmill_error *error)
{
    scan_start_report(job->scan);
    rowmill_status status = write_options_read(options, NULL, job->output->name,
                                               job->scan->config.memory, &job->options, error);
    if (status != ROWMILL_OK)
        return status;
    status = open_output(job, error);
    scan_hold_rejects(job->scan);
    while (status == ROWMILL_OK && (status = attempt_write(job, error)) == ROWMILL_WIDENED)
        status = start_again(job, error);
    rowmill_status released = scan_release_rejects(job->scan, status == ROWMILL_OK, error);
    return status == ROWMILL_OK ? released : status;
}

rowmill_status rowmill_scan_write(rowmill_scan *scan, rowmill_output *output,
                                  const rowmill_options *options, rowmill_error *error)
{
    if (output == NULL)
        return error_out_of_memory(error);
    rowmill_error ignored;
    bool writes_tables = false;
    rowmill_status status = rowmill_options_get_bool(options, "tables", &writes_tables, error);
    if (status == ROWMILL_OK && writes_tables) {
        status = scan_write_tables(scan, output, options, error != NULL ? error : &ignored);
    } else if (status == ROWMILL_OK && (status = scan_begin_use(scan, error)) == ROWMILL_OK) {
        scan_write job = {.scan = scan, .output = output};
        status = write_scan(&job, options, error != NULL ? error : &ignored);
        write_options_free(&job.options);
        scan_end_use(scan);
    }
    rowmill_output_free(output);
    return status;
}
