#include "exec/scan/scan.h"

#include <stdlib.h>

#include "base/error.h"

rowmill_status rowmill_scan_new(rowmill_source *source, const rowmill_options *options,
                                rowmill_scan **scan, rowmill_error *error)
{
    rowmill_scan *made = malloc(sizeof *made);
    if (made == NULL) {
        rowmill_source_free(source);
        return error_out_of_memory(error);
    }
    *made = (rowmill_scan){
        .users = 1, .lock = PTHREAD_MUTEX_INITIALIZER, .report_lock = PTHREAD_MUTEX_INITIALIZER};
    rowmill_status status = scan_config_init(&made->config, source, options, error);
    if (status == ROWMILL_OK)
        *scan = made;
    else
        rowmill_scan_free(made);
    return status;
}

rowmill_scan *scan_share(rowmill_scan *scan)
{
    scan->users++;
    return scan;
}

void rowmill_scan_free(rowmill_scan *scan)
{
    if (scan == NULL || --scan->users > 0)
        return;
    binding_free(scan->bound);
    builder_free(scan->bare_head);
    plan_free(scan->bare_plan);
    buffer_free(&scan->from.state);
    buffer_free(&scan->until.state);
    warnings_free(&scan->warnings);
    scan_config_free(&scan->config);
    if (scan->release_progress != NULL)
        scan->release_progress(scan->progress.context);
    free(scan);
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
    const progress_meter *meter = context;
    return meter->report != NULL && !meter->report(meter->context, 0, meter->bytes_total);
}

cancel_check scan_cancel_check(rowmill_scan *scan)
{
    return (cancel_check){is_cancelled, &scan->progress};
}

rowmill_status scan_list_inputs(rowmill_scan *scan, rowmill_error *error)
{
    scan_config *config = &scan->config;
    if (scan->has_members)
        return ROWMILL_OK;
    rowmill_status status = source_select_members(
        config->source, rowmill_options_get(config->options, "member"),
        &(executor_hooks){.is_cancelled = is_cancelled, .context = &scan->progress}, error);
    if (status != ROWMILL_OK)
        return status;
    size_t count = source_count(config->source);
    if (count == 0)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "there is no input to read");
    if (config->rejects != NULL && source_includes_file(config->source, config->rejects))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "rejects: \"%s\" is an input (name another file)",
                                 config->rejects);
    int64_t total = 0;
    for (size_t i = 0; i < count && total >= 0; i++) {
        int64_t size = source_stored_size(config->source, i);
        total = size < 0 ? -1 : total + size;
    }
    scan->progress.bytes_total = total;
    scan->until.at = (position){count, 0};
    scan->has_members = true;
    return ROWMILL_OK;
}

pass_settings scan_pass_settings(const rowmill_scan *scan, const binding *bound,
                                 const rowmill_builder *model)
{
    return (pass_settings){.config = &scan->config,
                           .plan = bound->plan,
                           .model = model,
                           .progress = scan->progress,
                           .from = &scan->from,
                           .is_from_guessed = scan->is_from_guessed,
                           .until = scan->until.at,
                           .max_rows = bound->plan->limit,
                           .strategy = scan->strategy};
}

rowmill_status rowmill_scan_inspect(rowmill_scan *scan, rowmill_options **findings,
                                    rowmill_error *error)
{
    rowmill_error spare;
    error = error != NULL ? error : &spare;
    rowmill_options *found = rowmill_options_new();
    if (found == NULL)
        return error_out_of_memory(error);
    pthread_mutex_lock(&scan->lock);
    rowmill_status status = scan_list_inputs(scan, error);
    if (status == ROWMILL_OK)
        status = input_open_first(&scan->config, scan_cancel_check(scan), found, error);
    pthread_mutex_unlock(&scan->lock);
    if (status == ROWMILL_OK)
        *findings = found;
    else
        rowmill_options_free(found);
    return status;
}

rowmill_status rowmill_path_read(const char *path, const rowmill_options *options,
                                 struct ArrowArrayStream *table, rowmill_error *error)
{
    rowmill_source *source = rowmill_source_new();
    if (source == NULL)
        return error_out_of_memory(error);
    rowmill_scan *scan = NULL;
    rowmill_status status = rowmill_source_add_path(source, path, error);
    if (status != ROWMILL_OK)
        rowmill_source_free(source);
    else
        status = rowmill_scan_new(source, options, &scan, error);
    if (status == ROWMILL_OK)
        status = rowmill_scan_read(scan, table, error);
    rowmill_scan_free(scan);
    return status;
}
