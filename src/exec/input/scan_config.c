#include "exec/input/scan_config.h"

#include <sched.h>

#include "base/error.h"
#include "formats/formats.h"
#include "plan/options.h"
#include "plan/plan.h"

enum { MAX_THREADS = 1024, EXTENSION_SCORE = 50 };

static const char *const SCAN_OPTIONS[] = {
    "format", "encoding",   "member",          "file_column", "rejects", "max_errors",  "threads",
    "memory", "chunk_size", "max_record_size", "partition",   "survey",  "name_prefix", NULL};

static const rowmill_adapter *const BUILT_IN[] = {&XML_ADAPTER, &CRYSTAL_ADAPTER, &JSON_ADAPTER,
                                                  &CSV_ADAPTER, &LOGFMT_ADAPTER,  &REGEX_ADAPTER};

/* Plug-ins come first, so that one can take over a built-in name. */
static const rowmill_adapter *adapter_at(const scan_config *config, size_t index)
{
    size_t plug_ins = 0;
    while (options_adapter_at(config->options, plug_ins) != NULL)
        plug_ins++;
    if (index < plug_ins)
        return options_adapter_at(config->options, plug_ins - 1 - index);
    return index - plug_ins < COUNT_OF(BUILT_IN) ? BUILT_IN[index - plug_ins] : NULL;
}

static bool is_listed(const char *const *names, const char *name)
{
    for (; names != NULL && *names != NULL; names++)
        if (strcmp(*names, name) == 0)
            return true;
    return false;
}

static rowmill_status find_named_adapter(const scan_config *config, const char *name,
                                         const rowmill_adapter **found, rowmill_error *error)
{
    for (size_t i = 0; (*found = adapter_at(config, i)) != NULL; i++)
        if (text_equals_ignoring_case(text_of((*found)->name), text_of(name)))
            return ROWMILL_OK;
    byte_buffer names = {0};
    bool ok = true;
    for (size_t i = 0; ok && adapter_at(config, i) != NULL; i++)
        ok = buffer_print(&names, "%s%s", i > 0 ? ", " : "", adapter_at(config, i)->name);
    rowmill_status status = ok ? rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                                   "format: \"%s\" is none of %s", name, names.data)
                               : error_out_of_memory(error);
    buffer_free(&names);
    return status;
}

const rowmill_adapter *format_recognize(const scan_config *config, rowmill_text head,
                                        const char *extension)
{
    const rowmill_adapter *best = NULL;
    const rowmill_adapter *adapter = NULL;
    int best_score = 0;
    if (options_has(config->options, "pattern"))
        return &REGEX_ADAPTER;
    for (size_t i = 0; (adapter = adapter_at(config, i)) != NULL; i++) {
        int score = (adapter->recognize != NULL ? adapter->recognize(head) : 0) +
                    (is_listed(adapter->extensions, extension) ? EXTENSION_SCORE : 0);
        if (score > best_score) {
            best = adapter;
            best_score = score;
        }
    }
    return best;
}

static rowmill_status check_option_names(const scan_config *config, const rowmill_adapter *adapter,
                                         rowmill_error *error)
{
    const char *name = NULL;
    for (size_t i = 0; (name = rowmill_options_name_at(config->options, i)) != NULL; i++) {
        if (is_listed(SCAN_OPTIONS, name) || is_listed(PLAN_OPTIONS, name) ||
            is_listed(adapter->options, name))
            continue;
        const rowmill_adapter *other = NULL;
        for (size_t at = 0; (other = adapter_at(config, at)) != NULL; at++)
            if (is_listed(other->options, name))
                return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                         "%s is an option of the %s format, but the input is read "
                                         "as %s (leave it out, or set format)",
                                         name, other->name, adapter->name);
    }
    const char *const *lists[] = {SCAN_OPTIONS, PLAN_OPTIONS, adapter->options};
    return options_check_names(config->options, lists, adapter->options != NULL ? 3 : 2, error);
}

static rowmill_status refuse_unknown_format(rowmill_text head, rowmill_error *error)
{
    if (!text_starts_with(head, TEXT("PAR1")) && !text_starts_with(head, TEXT("ARROW1")))
        return rowmill_error_set(
            error, ROWMILL_PARSE_ERROR,
            "the format is none that rowmill knows by its first bytes (set format, or encoding)");
    rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                      "rowmill writes Parquet and Arrow files, but does not read them (use "
                      "pyarrow, polars or DuckDB)");
    error->offset = 0; /* So that the binary bytes further on are not blamed. */
    return ROWMILL_PARSE_ERROR;
}

rowmill_status format_choose(const scan_config *config, rowmill_text head, const char *extension,
                             const rowmill_adapter **adapter, rowmill_error *error)
{
    const char *name = rowmill_options_get(config->options, "format");
    rowmill_status status = ROWMILL_OK;
    if (name != NULL)
        status = find_named_adapter(config, name, adapter, error);
    else if ((*adapter = format_recognize(config, head, extension)) == NULL)
        return refuse_unknown_format(head, error);
    return *adapter != NULL ? check_option_names(config, *adapter, error) : status;
}

static int usable_cpus(void)
{
    cpu_set_t usable;
    return sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : 1;
}

static rowmill_status read_positive(const scan_config *config, const char *name, int64_t *value,
                                    rowmill_error *error)
{
    rowmill_status status = rowmill_options_get_count(config->options, name, value, error);
    if (status == ROWMILL_OK && options_has(config->options, name) && *value < 1)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "%s must be at least 1", name);
    return status;
}

rowmill_status scan_config_init(scan_config *config, rowmill_source *source,
                                const rowmill_options *options, rowmill_error *error)
{
    *config = (scan_config){.source = source,
                            .options = options_copy(options),
                            .memory = ROWMILL_DEFAULT_MEMORY,
                            .max_record_size = 256 * MIB,
                            .max_errors = INT64_MAX};
    if (config->options == NULL)
        return error_out_of_memory(error);
    config->file_column = rowmill_options_get(config->options, "file_column");
    config->rejects = rowmill_options_get(config->options, "rejects");
    int64_t threads = usable_cpus();
    const char *format = rowmill_options_get(config->options, "format");
    const rowmill_adapter *adapter = NULL;
    rowmill_status status = kernel_choose(&config->kernel, error);
    if (status == ROWMILL_OK)
        status = read_positive(config, "threads", &threads, error);
    if (status == ROWMILL_OK)
        status = read_positive(config, "memory", &config->memory, error);
    if (status == ROWMILL_OK)
        status = read_positive(config, "chunk_size", &config->chunk_size, error);
    if (status == ROWMILL_OK)
        status = read_positive(config, "max_record_size", &config->max_record_size, error);
    if (status == ROWMILL_OK)
        status =
            rowmill_options_get_count(config->options, "max_errors", &config->max_errors, error);
    if (status == ROWMILL_OK && format != NULL)
        status = format_choose(config, TEXT(""), "", &adapter, error);
    config->threads = (int)MIN(threads, MAX_THREADS);
    config->max_record_size = MIN(config->max_record_size, INT64_MAX / 8);
    return status;
}

void scan_config_free(scan_config *config)
{
    file_header_free(config, &config->first_header);
    rowmill_source_free(config->source);
    rowmill_options_free(config->options);
}
