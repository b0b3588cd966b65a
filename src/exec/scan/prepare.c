#include "exec/scan/prepare.h"

#include "exec/scan/bind_names.h"
#include "exec/scan/partition_load.h"
#include "plan/table_names.h"

static int64_t total_stored_size(const rowmill_source *source)
{
    int64_t total = 0;
    for (size_t i = 0; i < source_count(source); i++) {
        int64_t size = source_stored_size(source, i);
        if (size < 0)
            return -1;
        total += size;
    }
    return total;
}

rowmill_status scan_list_inputs(rowmill_scan *scan, rowmill_error *error)
{
    ASSERT_LOCKED(&scan->lock);
    if (scan->has_listed_inputs)
        return ROWMILL_OK;
    const scan_config *config = &scan->config;
    cancel_check cancel = scan_cancel_check(scan);
    executor_hooks hooks = {.is_cancelled = cancel.is_cancelled,
                            .context = cancel.context,
                            .max_window_bytes = config->max_window_size};
    rowmill_status status = source_select_members(
        config->source, rowmill_options_get(config->options, "member"), &hooks, error);
    if (status != ROWMILL_OK)
        return status;
    if (source_count(config->source) == 0)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "there is no input to read");
    static const char *const WRITTEN[] = {"rejects", "save_schema"};
    for (size_t i = 0; i < COUNT_OF(WRITTEN); i++) {
        const char *path = rowmill_options_get(config->options, WRITTEN[i]);
        if (path != NULL && source_includes_file(config->source, path))
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                     "%s: \"%s\" is an input (name another file)", WRITTEN[i],
                                     path);
    }
    scan->progress.bytes_total = total_stored_size(config->source);
    scan->until.at = (position){source_count(config->source), 0};
    scan->has_listed_inputs = true;
    return ROWMILL_OK;
}

void scan_heed_pauses(rowmill_scan *scan)
{
    const char *infer = rowmill_options_get(scan->config.options, "infer");
    if (infer == NULL || strcmp(infer, "all") != 0)
        source_heed_pauses(scan->config.source);
}

rowmill_status scan_prepare(rowmill_scan *scan, rowmill_error *error)
{
    ASSERT_LOCKED(&scan->lock);
    if (scan->binding != NULL)
        return ROWMILL_OK;
    rowmill_status status =
        scan->config.reads_tables ? ROWMILL_OK : refuse_table_options(scan->config.options, error);
    if (status == ROWMILL_OK)
        status = scan_list_inputs(scan, error);
    if (status != ROWMILL_OK)
        return status;
    if (rowmill_options_get(scan->config.options, "limit") != NULL)
        scan_heed_pauses(scan);
    if (scan->config.adapter == NULL) {
        status = input_open_first(&scan->config, scan_cancel_check(scan), NULL, error);
        if (status != ROWMILL_OK)
            return status;
    }
    status = scan_bind(scan, error);
    if (status != ROWMILL_OK)
        return status;
    status = scan_load_partition(scan, error);
    if (status != ROWMILL_OK) {
        binding_free(scan->binding);
        scan->binding = NULL;
    }
    return status;
}
