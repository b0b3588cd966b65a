#include "exec/scan/scan.h"

#include <stdlib.h>

#include "base/error.h"
#include "exec/pass/spelling_survey.h"

rowmill_status rowmill_scan_new(rowmill_source *source, const rowmill_options *options,
                                rowmill_scan **scan, rowmill_error *error)
{
    rowmill_scan *made = malloc(sizeof *made);
    if (made == NULL) {
        rowmill_source_free(source);
        return error_out_of_memory(error);
    }
    *made = (rowmill_scan){.references = 1,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .report_lock = PTHREAD_MUTEX_INITIALIZER};
    rowmill_status status = scan_config_init(&made->config, source, options, error);
    if (status == ROWMILL_OK && !spelling_survey_init(&made->config))
        status = error_out_of_memory(error);
    if (status != ROWMILL_OK) {
        rowmill_scan_free(made);
        return status;
    }
    *scan = made;
    return ROWMILL_OK;
}

rowmill_scan *scan_retain(rowmill_scan *scan)
{
    scan->references++;
    return scan;
}

void rowmill_scan_free(rowmill_scan *scan)
{
    if (scan == NULL || --scan->references > 0)
        return;
    binding_free(scan->binding);
    schema_release(scan->bare_head_schema);
    plan_free(scan->bare_plan);
    buffer_free(&scan->from.state);
    buffer_free(&scan->until.state);
    left_out_free(&scan->left_out);
    warnings_free(&scan->warnings);
    spelling_survey_free(&scan->config);
    scan_config_free(&scan->config);
    if (scan->release_progress != NULL)
        scan->release_progress(scan->progress.context);
    if (scan->release_on_reject != NULL)
        scan->release_on_reject(scan->on_reject.context);
    kept_rejects_free(&scan->undelivered);
    free(scan);
}

void rowmill_scan_set_on_reject(rowmill_scan *scan, rowmill_reject_callback on_reject,
                                rowmill_release_callback release, void *context)
{
    scan->on_reject = (reject_listener){on_reject, context};
    scan->release_on_reject = release;
}

void rowmill_scan_set_progress(rowmill_scan *scan, rowmill_progress_callback progress,
                               rowmill_release_callback release, void *context)
{
    scan->progress.report = progress;
    scan->progress.context = context;
    scan->release_progress = release;
}

static bool is_cancelled(void *context)
{
    const progress_listener *listener = context;
    return listener->report != NULL &&
           !listener->report(listener->context, 0, listener->bytes_total);
}

cancel_check scan_cancel_check(rowmill_scan *scan)
{
    return (cancel_check){is_cancelled, &scan->progress};
}

pass_settings scan_pass_settings(const rowmill_scan *scan, const table_schema *schema,
                                 pass_purpose purpose)
{
    return (pass_settings){.config = &scan->config,
                           .schema = schema,
                           .purpose = purpose,
                           .progress = scan->progress,
                           .on_reject = scan->on_reject,
                           .from = &scan->from,
                           .is_from_guessed = scan->is_from_guessed,
                           .until = scan->until.at,
                           .max_rows = schema->plan->limit,
                           .strategy = scan->strategy};
}

segment_parser_settings scan_parser_settings(rowmill_scan *scan, shared_schema *schema,
                                             int64_t chunk_size)
{
    return (segment_parser_settings){.config = &scan->config,
                                     .schema = schema,
                                     .cancel = scan_cancel_check(scan),
                                     .chunk_size = chunk_size};
}
