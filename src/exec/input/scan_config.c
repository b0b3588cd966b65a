#include "exec/input/scan_config.h"

#include <stdlib.h>

#include "base/error.h"
#include "exec/input/format_registry.h"
#include "io/file/process_limits.h"
#include "io/file/schema_file.h"
#include "plan/options.h"
#include "plan/plan.h"

enum { MAX_THREADS = 1024 };

static rowmill_status read_positive(const scan_config *config, const char *name, int64_t *value,
                                    rowmill_error *error)
{
    rowmill_status status = rowmill_options_get_count(config->options, name, value, error);
    if (status == ROWMILL_OK && options_has(config->options, name) && *value < 1)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "%s must be at least 1", name);
    return status;
}

static rowmill_status read_limits(scan_config *config, rowmill_error *error)
{
    const process_limits allowed = process_limits_find("");
    int64_t threads = allowed.cpus;
    config->memory = process_limits_working_memory(allowed);
    const struct {
        const char *name;
        int64_t *value;
    } limits[] = {{"threads", &threads},
                  {"memory", &config->memory},
                  {"chunk_size", &config->chunk_size},
                  {"batch_size", &config->batch_size},
                  {"max_record_size", &config->max_record_size},
                  {"max_window_size", &config->max_window_size}};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        rowmill_status status = read_positive(config, limits[i].name, limits[i].value, error);
        if (status != ROWMILL_OK)
            return status;
    }
    source_configure_cache(config->source, config->memory / 2, config->kernel);
    config->threads = (int)MIN(threads, MAX_THREADS);
    config->max_record_size = MIN(config->max_record_size, INT64_MAX / 8);
    return rowmill_options_get_count(config->options, "max_errors", &config->max_errors, error);
}

/* Compiles the plan only to check it, and to copy the limits that adapters enforce. */
static rowmill_status check_plan(scan_config *config, rowmill_error *error)
{
    table_plan *plan = NULL;
    rowmill_status status = plan_new(config->options, &plan, error);
    if (status != ROWMILL_OK)
        return status;
    config->max_depth = plan->max_depth;
    config->max_columns = plan->max_columns;
    plan_free(plan);
    return ROWMILL_OK;
}

rowmill_status scan_config_init(scan_config *config, rowmill_source *source,
                                const rowmill_options *options, rowmill_error *error)
{
    *config = (scan_config){.source = source,
                            .options = options_copy(options),
                            .max_record_size = 256 * MIB,
                            .max_errors = INT64_MAX};
    if (config->options == NULL)
        return error_out_of_memory(error);
    if (options_is_single(config->options, "schema") &&
        (config->schema_path =
             text_copy(text_of(rowmill_options_get(config->options, "schema")))) == NULL)
        return error_out_of_memory(error);
    rowmill_status status = schema_file_load_option(config->options, error);
    if (status != ROWMILL_OK)
        return status;
    config->file_column = rowmill_options_get(config->options, "file_column");
    config->save_schema = rowmill_options_get(config->options, "save_schema");
    config->rejects = rowmill_options_get(config->options, "rejects");
    status = kernel_choose(&config->kernel, error);
    if (status != ROWMILL_OK)
        return status;
    status = read_limits(config, error);
    if (status != ROWMILL_OK)
        return status;
    status = rowmill_options_get_bool(config->options, "strict", &config->is_strict, error);
    if (status != ROWMILL_OK)
        return status;

    /* If the format is named, a wrong option can be refused before any file is opened. */
    const rowmill_adapter *adapter = NULL;
    if (rowmill_options_get(config->options, "format") != NULL) {
        status = format_choose(config->options, TEXT(""), "", &adapter, error);
        if (status != ROWMILL_OK)
            return status;
    }
    return check_plan(config, error);
}

void scan_config_free(scan_config *config)
{
    file_header_free(&config->first_header, config->adapter);
    rowmill_source_free(config->source);
    rowmill_options_free(config->options);
    free(config->schema_path);
    free(config->root_path);
}
