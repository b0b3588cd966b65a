#include "exec/scan/report.h"

#include "base/error.h"
#include "exec/scan/column_warnings.h"
#include "exec/scan/held_rejects.h"
#include "exec/scan/report_left_out.h"
#include "table/schema/markup_warnings.h"

int64_t rowmill_scan_report(rowmill_scan *scan, rowmill_figure figure)
{
    pthread_mutex_lock(&scan->report_lock);
    int64_t value = (unsigned)figure < FIGURE_COUNT ? scan->figures[figure] : 0;
    pthread_mutex_unlock(&scan->report_lock);
    return value;
}

const char *rowmill_scan_warning(rowmill_scan *scan, size_t index)
{
    pthread_mutex_lock(&scan->report_lock);
    const char *warning = index < scan->warnings.count ? scan->warnings.items[index] : NULL;
    pthread_mutex_unlock(&scan->report_lock);
    return warning;
}

void scan_start_report(rowmill_scan *scan)
{
    pthread_mutex_lock(&scan->report_lock);
    memset(scan->figures, 0, sizeof scan->figures);
    left_out_reset(&scan->left_out);
    pthread_mutex_unlock(&scan->report_lock);
}

void scan_count_pass(rowmill_scan *scan)
{
    pthread_mutex_lock(&scan->report_lock);
    scan->figures[ROWMILL_PASSES]++;
    pthread_mutex_unlock(&scan->report_lock);
}

void scan_report_figures(rowmill_scan *scan, const read_pass *pass)
{
    pthread_mutex_lock(&scan->report_lock);
    memcpy(scan->figures, pass->figures, ROWMILL_PASSES * sizeof scan->figures[0]);
    pthread_mutex_unlock(&scan->report_lock);
}

rowmill_status scan_warn(rowmill_scan *scan, rowmill_error *error, const char *pattern, ...)
{
    rowmill_status status = ROWMILL_OK;
    va_list arguments;
    va_start(arguments, pattern);
    pthread_mutex_lock(&scan->report_lock);
    if (scan->config.is_strict)
        status = error_set_list(error, ROWMILL_STRICT_ERROR, pattern, arguments);
    else if (!warnings_add_list(&scan->warnings, pattern, arguments))
        status = error_out_of_memory(error);
    pthread_mutex_unlock(&scan->report_lock);
    va_end(arguments);
    return status;
}

static rowmill_status warn_of_all(rowmill_scan *scan, const warning_list *warnings,
                                  rowmill_error *error)
{
    for (size_t i = 0; i < warnings->count; i++) {
        rowmill_status status = scan_warn(scan, error, "%s", warnings->items[i]);
        if (status != ROWMILL_OK)
            return status;
    }
    return ROWMILL_OK;
}

rowmill_status scan_warn_of_schema(rowmill_scan *scan, const table_schema *schema,
                                   rowmill_error *error)
{
    rowmill_status status = warn_of_all(scan, &schema->warnings, error);
    if (status != ROWMILL_OK || scan->is_being_surveyed)
        return status;
    warning_list of_columns = {0};
    status = add_column_warnings(&of_columns, schema, &scan->config) &&
                     add_markup_warnings(&of_columns, schema)
                 ? warn_of_all(scan, &of_columns, error)
                 : error_out_of_memory(error);
    warnings_free(&of_columns);
    return status;
}

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static rowmill_status warn_of_figures(rowmill_scan *scan, const read_pass *pass,
                                      rowmill_error *error)
{
    long long rejected = pass->figures[ROWMILL_ROWS_REJECTED];
    long long nulled = pass->figures[ROWMILL_VALUES_NULLED];
    long long uncompared = pass->figures[ROWMILL_VALUES_UNCOMPARED];
    const char *first = pass->rejects.first.data;
    rowmill_status status = ROWMILL_OK;
    if (rejected > 0 && nulled > 0)
        status = scan_warn(scan, error,
                           "skipped %lld record%s and nulled %lld value%s; the first is at %s",
                           rejected, plural(rejected), nulled, plural(nulled), first);
    else if (rejected > 0)
        status = scan_warn(scan, error, "skipped %lld record%s; the first is at %s", rejected,
                           plural(rejected), first);
    else if (nulled > 0)
        status = scan_warn(scan, error, "nulled %lld value%s; the first is at %s", nulled,
                           plural(nulled), first);
    bool computes = filter_computed_count(pass->schema.current->plan->filter) > 0;
    if (status == ROWMILL_OK && uncompared > 0)
        status = scan_warn(
            scan, error,
            computes ? "an expression could not read %lld value%s as it needs, and "
                       "took %s as null (try null_values or try_cast)"
                     : "the filter could not read %lld value%s as its comparison needs, and "
                       "took %s as null (try types or null_values)",
            uncompared, plural(uncompared), uncompared == 1 ? "it" : "them");
    return status;
}

static rowmill_status warn_of_cleaning(rowmill_scan *scan, const read_pass *pass,
                                       rowmill_error *error)
{
    const table_schema *schema = pass->schema.current;
    if (!schema->plan->is_clean || scan->is_being_surveyed)
        return ROWMILL_OK;
    byte_buffer warning = {0};
    rowmill_status status = ROWMILL_OK;
    if (!cleaned_describe(&pass->cleaned, schema, schema->separator != 0 ? &pass->left_out : NULL,
                          &warning))
        status = error_out_of_memory(error);
    else if (warning.size > 0)
        status = scan_warn(scan, error, "%s", warning.data);
    buffer_free(&warning);
    return status;
}

rowmill_status scan_warn_of_left_out(rowmill_scan *scan, const left_out_counts *counts,
                                     bool is_cut_short, rowmill_error *error)
{
    byte_buffer warning = {0};
    rowmill_status status = ROWMILL_OK;
    if (!describe_left_out(&scan->config, counts, is_cut_short, &warning))
        status = error_out_of_memory(error);
    else if (warning.size > 0)
        status = scan_warn(scan, error, "%s", warning.data);
    buffer_free(&warning);
    return status;
}

static rowmill_status account_for_left_out(rowmill_scan *scan, const read_pass *pass,
                                           rowmill_error *error)
{
    if (!scan_publish_left_out(scan, &pass->left_out))
        return error_out_of_memory(error);
    /* The scan that merges the surveys of partitions gives one warning for all of them. */
    bool is_warned_elsewhere = scan->is_partition && (scan->is_being_surveyed || scan->is_surveyed);
    if (is_warned_elsewhere)
        return ROWMILL_OK;
    bool is_cut_short = pass->figures[ROWMILL_ROWS_KEPT] >= pass->settings.max_rows;
    return scan_warn_of_left_out(scan, &pass->left_out, is_cut_short, error);
}

/* An input that is not blank but has no records may have been misread. The adapter can often say
 * why. If neither it nor another warning does, a general one is given. */
static rowmill_status explain_no_records(rowmill_scan *scan, const read_pass *pass,
                                         bool is_explained, rowmill_error *error)
{
    const scan_config *config = &scan->config;
    rowmill_error explanation;
    rowmill_status status = rowmill_error_set(&explanation, ROWMILL_OK, "%s", "");
    if (config->adapter->explain_no_records != NULL)
        status = config->adapter->explain_no_records(config->first_header.format, &explanation);
    if (status != ROWMILL_OK) {
        *error = explanation;
        error_name_file(error, source_name(config->source, 0), 0);
        return status;
    }
    if (explanation.message[0] != '\0')
        return scan_warn(scan, error, "%s", explanation.message);
    if (is_explained || pass->first_file_with_text == NULL)
        return ROWMILL_OK;
    return scan_warn(scan, error,
                     "%s is not blank, but has no rows when read as %s (if it should have some, "
                     "check format and encoding)",
                     pass->first_file_with_text, config->adapter->name);
}

static rowmill_status check_partition_end(const rowmill_scan *scan, const read_pass *pass,
                                          rowmill_error *error)
{
    if (cursor_equals(&pass->verified, &scan->until) ||
        pass->figures[ROWMILL_ROWS_KEPT] >= pass->settings.max_rows)
        return ROWMILL_OK;
    rowmill_error_set(
        error, ROWMILL_PARSE_ERROR,
        "this partition does not end where the next was guessed to begin, at byte %lld, so rows "
        "would be lost or doubled (" EXACT_PLANNING_CURE ")",
        (long long)scan->until.at.offset);
    error->offset = scan->until.at.offset;
    error_name_file(error,
                    source_name(scan->config.source,
                                MIN(scan->until.at.file, source_count(scan->config.source) - 1)),
                    0);
    return ROWMILL_PARSE_ERROR;
}

/* Only a pass that has read all the rows shows that `pivot` matches nothing. */
static rowmill_status warn_of_unused_pivots(rowmill_scan *scan, const read_pass *pass,
                                            rowmill_error *error)
{
    if (scan->is_partition || pass->figures[ROWMILL_ROWS_READ] == 0 ||
        pass->figures[ROWMILL_ROWS_KEPT] >= pass->settings.max_rows)
        return ROWMILL_OK;
    warning_list warnings = {0};
    rowmill_status status =
        add_unused_pivot_warnings(&warnings, pass->schema.current, scan->config.options)
            ? warn_of_all(scan, &warnings, error)
            : error_out_of_memory(error);
    warnings_free(&warnings);
    return status;
}

static rowmill_status warn_of_pass(rowmill_scan *scan, const read_pass *pass, rowmill_error *error)
{
    rowmill_status status = scan_warn_of_schema(scan, pass->schema.current, error);
    if (status != ROWMILL_OK)
        return status;
    status = warn_of_unused_pivots(scan, pass, error);
    if (status != ROWMILL_OK)
        return status;
    status = warn_of_figures(scan, pass, error);
    if (status != ROWMILL_OK)
        return status;
    status = warn_of_cleaning(scan, pass, error);
    if (status != ROWMILL_OK)
        return status;
    status = account_for_left_out(scan, pass, error);
    if (status != ROWMILL_OK)
        return status;
    if (scan->is_partition)
        return check_partition_end(scan, pass, error);
    bool has_no_records = pass->figures[ROWMILL_ROWS_READ] == 0 && pass->settings.max_rows > 0 &&
                          !pass->schema.current->plan->allows_empty;
    bool has_warned =
        left_out_has_unexpected(&pass->left_out) || pass->schema.current->warnings.count > 0;
    return has_no_records ? explain_no_records(scan, pass, has_warned, error) : ROWMILL_OK;
}

rowmill_status scan_conclude_pass(rowmill_scan *scan, read_pass *pass, rowmill_error *error)
{
    scan_report_figures(scan, pass);
    rowmill_status status = warn_of_pass(scan, pass, error);
    return status == ROWMILL_OK ? scan_finish_rejects(scan, &pass->rejects, error) : status;
}
