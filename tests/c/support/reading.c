#include <stdio.h>
#include <stdlib.h>

#include "exec/scan/scan.h"
#include "support/reading.h"

rowmill_scan *scan_of(rowmill_text input, const rowmill_options *options, rowmill_error *error)
{
    rowmill_source *source = rowmill_source_new();
    assert_non_null(source);
    assert_int_equal(rowmill_source_add_bytes(source, "in", input, NULL, NULL, error), ROWMILL_OK);
    rowmill_scan *scan = NULL;
    return rowmill_scan_new(source, options, &scan, error) == ROWMILL_OK ? scan : NULL;
}

rowmill_scan *tuned_scan_of(rowmill_text input, const rowmill_options *options, tuning tuned,
                            rowmill_error *error)
{
    rowmill_scan *scan = scan_of(input, options, error);
    if (scan != NULL) {
        scan->config.kernel = tuned.kernel;
        scan->config.threads = tuned.threads;
        scan->config.chunk_size = tuned.chunk_size;
        scan->strategy = (filter_strategy)(tuned.chunk_size % 3);
    }
    return scan;
}

outcome read_once(rowmill_text input, const rowmill_options *options, tuning tuned)
{
    outcome result = {0};
    rowmill_error error;
    struct ArrowArrayStream table;
    rowmill_scan *scan = tuned_scan_of(input, options, tuned, &error);
    result.status = scan == NULL ? error.status : rowmill_scan_read(scan, &table, &error);
    if (result.status != ROWMILL_OK) {
        assert_int_equal(error.status, result.status);
        assert_true(buffer_print(&result.shown, "error: %s\n", error.message));
        assert_true(buffer_print(&result.figures, "offset %lld", (long long)error.offset));
    } else {
        assert_int_equal(render_stream(&table, &result.shown, &error), ROWMILL_OK);
        result.table_size = result.shown.size;
        result.rows = rowmill_scan_report(scan, ROWMILL_ROWS_KEPT);
        const char *warning = NULL;
        for (size_t i = 0; (warning = rowmill_scan_warning(scan, i)) != NULL; i++)
            assert_true(buffer_print(&result.shown, "warning: %s\n", warning));
        const char *path = NULL;
        int64_t count = 0;
        for (size_t i = 0; rowmill_scan_left_out(scan, i, &path, &count); i++)
            assert_true(buffer_print(&result.figures, "%s=%lld ", path, (long long)count));
        /* How far a read looks past its limit is its own affair. */
        bool is_limited = rowmill_options_get(options, "limit") != NULL;
        for (int figure = 0; figure < ROWMILL_PASSES; figure++)
            if (!is_limited || (figure != ROWMILL_BYTES_READ && figure != ROWMILL_BLANK_ROWS))
                assert_true(
                    buffer_print(&result.figures, "%lld ",
                                 (long long)rowmill_scan_report(scan, (rowmill_figure)figure)));
    }
    rowmill_scan_free(scan);
    return result;
}

void outcome_free(outcome *result)
{
    buffer_free(&result->shown);
    buffer_free(&result->figures);
}

void compare_with(const outcome *first, rowmill_text input, const rowmill_options *options,
                  tuning tuned)
{
    outcome other = read_once(input, options, tuned);
    if (!text_equals(buffer_text(&other.shown), buffer_text(&first->shown)) ||
        !text_equals(buffer_text(&other.figures), buffer_text(&first->figures)))
        fail_msg(
            "%s, %d threads and chunks of %lld give\n%.2000s%s\ninstead of\n%.2000s%s\nfor\n%.*s",
            kernel_name(tuned.kernel), tuned.threads, (long long)tuned.chunk_size, other.shown.data,
            other.figures.data, first->shown.data, first->figures.data, (int)MIN(input.size, 2000),
            input.data);
    outcome_free(&other);
}

static outcome read_all_ways(rowmill_text input, const rowmill_options *options)
{
    outcome first = read_once(input, options, (tuning){KERNEL_SCALAR, 1, 0});
    /* Chunks of one byte cut everywhere; a long input is cut in about as many places as a short. */
    int64_t unit = (int64_t)input.size / 600 + 1;
    kernel_id fastest = KERNEL_SCALAR;
    for (kernel_id kernel = KERNEL_SCALAR; kernel < KERNEL_COUNT; kernel++) {
        if (!kernel_is_supported(kernel))
            continue;
        fastest = kernel;
        compare_with(&first, input, options,
                     (tuning){kernel, 1, kernel == KERNEL_SCALAR ? unit : 0});
        compare_with(&first, input, options,
                     (tuning){kernel, 2, unit * (7 + 12 * (int64_t)kernel) + 1});
    }
    compare_with(&first, input, options, (tuning){fastest, 2, unit});
    compare_with(&first, input, options, (tuning){fastest, 8, 3 * unit + 1});
    buffer_free(&first.figures);
    return first;
}

char *read_every_way_with(rowmill_text input, const rowmill_options *options,
                          rowmill_status *status)
{
    outcome result = read_all_ways(input, options);
    *status = result.status;
    return result.shown.data;
}

static char *read_by_lines(rowmill_text input, const char *lines, rowmill_status *status)
{
    rowmill_options *options = options_from_lines(lines);
    char *shown = read_every_way_with(input, options, status);
    rowmill_options_free(options);
    return shown;
}

char *read_every_way(rowmill_text input, const char *options)
{
    rowmill_status status = ROWMILL_OK;
    return read_by_lines(input, options, &status);
}

void check_table(const char *input, const char *options, const char *expected)
{
    char *shown = read_every_way(text_of(input), options);
    char *warnings = strstr(shown, "\nwarning: ");
    if (warnings != NULL)
        warnings[1] = '\0';
    /* The last line end is optional. */
    size_t size = strlen(expected);
    if (strlen(shown) == size + 1)
        shown[size] = '\0';
    assert_string_equal(shown, expected);
    free(shown);
}

void check_error(const char *input, const char *options, rowmill_status status,
                 const char *part_of_message)
{
    rowmill_status given = ROWMILL_OK;
    char *shown = read_by_lines(text_of(input), options, &given);
    if (given != status || strstr(shown, part_of_message) == NULL)
        fail_msg("expected status %d and \"%s\", but got %d and\n%.2000s\nfor\n%.2000s", status,
                 part_of_message, given, shown, input);
    free(shown);
}

void check_warning(const char *input, const char *options, const char *part_of_warning)
{
    char *shown = read_every_way(text_of(input), options);
    const char *warnings = strstr(shown, "\nwarning: ");
    if (warnings == NULL || strstr(warnings, part_of_warning) == NULL)
        fail_msg("expected a warning with \"%s\", but got\n%.2000s", part_of_warning, shown);
    free(shown);
}
