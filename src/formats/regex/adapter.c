/* The regex adapter: each line that matches `pattern` is a row, and each named group is a column.
 * Without a pattern, or with the name of a preset, it chooses among the layouts of presets.c. */
#include <stdio.h>
#include <stdlib.h>

#include "adapter/line_records.h"
#include "adapter/open_context.h"
#include "base/error.h"
#include "formats/formats.h"
#include "formats/regex/detect.h"
#include "formats/regex/format.h"
#include "formats/regex/parser.h"

static void close_format(void *any_format)
{
    regex_format *format = any_format;
    regex_free(format->pattern);
    regex_free(format->combining_mark);
    row_tables_free(&format->tables);
    free(format);
}

static rowmill_status compile_pattern(regex_format *format, const char *pattern,
                                      rowmill_error *error)
{
    rowmill_status status = regex_new("pattern", text_of(pattern), &format->pattern, error);
    if (status != ROWMILL_OK)
        return status;
    for (size_t group = 1; group <= regex_group_count(format->pattern); group++)
        if (regex_group_name(format->pattern, group).size > 0)
            return regex_new("pattern", TEXT("^\\p{M}"), &format->combining_mark, error);
    return rowmill_error_set(
        error, ROWMILL_PLAN_ERROR,
        "pattern has no named group, such as (?P<level>\\w+), and is none of " PRESET_NAMES);
}

/* Returns NULL if there is no such preset. A NULL name stands for any. */
static const log_layout *first_layout_of(const char *preset)
{
    const log_layout *layout = log_layout_at(0);
    for (size_t i = 1; preset != NULL && layout != NULL && !log_layout_belongs_to(layout, preset);
         i++)
        layout = log_layout_at(i);
    return layout;
}

/* Gives the whole lines of the head, and extends the head until it has one. */
static rowmill_status read_whole_lines(rowmill_opening *opening, rowmill_text *lines,
                                       rowmill_error *error)
{
    for (;;) {
        *lines = opening->head;
        while (!opening->head_is_whole && lines->size > 0 && lines->data[lines->size - 1] != '\n' &&
               lines->data[lines->size - 1] != '\r')
            lines->size--;
        if (opening->head_is_whole || text_trim(*lines).size > 0)
            return ROWMILL_OK;
        rowmill_status status = rowmill_opening_extend_head(opening, error);
        if (status != ROWMILL_OK)
            return status;
    }
}

static bool has_indented_line(rowmill_text lines)
{
    size_t position = 0;
    rowmill_text line;
    while (head_next_line(lines, &position, &line))
        if (is_space(line.data[0]))
            return true;
    return false;
}

static rowmill_status choose_layout(regex_format *format, rowmill_opening *opening,
                                    const char *preset, layout_fit *fit, rowmill_error *error)
{
    const regex_format *first = opening->first_format;
    rowmill_text lines;
    rowmill_status status = read_whole_lines(opening, &lines, error);
    if (status == ROWMILL_OK)
        status = log_find_layout(lines, preset, first != NULL ? first->layout : NULL, fit, error);
    if (status != ROWMILL_OK)
        return status;
    if (fit->layout == NULL && preset == NULL && text_trim(lines).size > 0)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "the lines are in no log format that rowmill knows (set pattern "
                                 "to a regular expression with a named group for each column)");
    format->layout = fit->layout != NULL ? fit->layout
                     : first != NULL     ? first->layout
                                         : first_layout_of(preset);
    format->is_detected = preset == NULL;
    format->has_no_columns =
        text_trim(lines).size == 0 && (preset == NULL || !(format->layout->flags & LOG_IS_ACCESS));
    format->is_multiline =
        (format->layout->flags & LOG_IS_MULTILINE) ||
        ((format->layout->flags & LOG_MAY_BE_MULTILINE) && has_indented_line(lines));
    rowmill_text name = preset != NULL ? text_of(preset) : log_layout_name(format->layout);
    (void)snprintf(format->preset, sizeof format->preset, "%.*s", TEXT_ARGS(name));
    if (format->is_detected)
        rowmill_opening_describe(opening, "pattern", format->preset);
    return log_layout_compile(format->layout, 0, &format->pattern, error);
}

/* A banner, or the rest of a stack trace from the file before, continues no record. */
static void skip_preamble(rowmill_opening *opening, const layout_fit *fit)
{
    rowmill_chunk preamble = {
        .data = opening->head.data, .size = fit->preamble_bytes, .ends_file = true};
    rowmill_text line;
    for (size_t position = 0; rowmill_chunk_next_line(&preamble, &position, &line);)
        opening->blank_rows += is_blank_line(line);
    rowmill_opening_skip(opening, fit->preamble_bytes);
    rowmill_opening_leave_out(opening, TEXT("preamble"), (int64_t)fit->preamble_lines, false);
}

static rowmill_status fill_format(regex_format *format, rowmill_opening *opening,
                                  rowmill_error *error)
{
    const rowmill_options *options = opening->options;
    rowmill_status status = rowmill_options_get_count(options, "year", &format->year, error);
    if (status != ROWMILL_OK)
        return status;
    if (rowmill_options_get(options, "year") != NULL &&
        (format->year < 1000 || format->year > 9999))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "year must have four digits");
    const char *pattern = rowmill_options_get(options, "pattern");
    layout_fit fit = {0};
    status = first_layout_of(pattern) != NULL ? choose_layout(format, opening, pattern, &fit, error)
                                              : compile_pattern(format, pattern, error);
    if (status != ROWMILL_OK)
        return status;
    status = rowmill_options_get_bool(options, "multiline", &format->is_multiline, error);
    opening->left_out_cure = "these lines precede the first record; multiline=False with on_error "
                             "and rejects saves them";
    if (format->is_multiline && fit.preamble_lines > 0 && !(fit.layout->flags & LOG_HAS_NOTES))
        skip_preamble(opening, &fit);
    return status;
}

static rowmill_status open_format(rowmill_opening *opening, void **opened, rowmill_error *error)
{
    regex_format *format = calloc(1, sizeof *format);
    if (format == NULL)
        return error_out_of_memory(error);
    rowmill_status status = fill_format(format, opening, error);
    if (status == ROWMILL_OK)
        status = row_tables_init_listed(&format->tables, opening, error);
    if (status != ROWMILL_OK) {
        close_format(format);
        return status;
    }
    *opened = format;
    return ROWMILL_OK;
}

const rowmill_adapter REGEX_ADAPTER = {
    .version = ROWMILL_ADAPTER_VERSION,
    .flags = ROWMILL_ADAPTER_FIXED_COLUMNS,
    .name = "regex",
    .options = (const char *const[]){"pattern", "multiline", "year", "split_by", NULL},
    .recognize = log_recognize,
    .open = open_format,
    .close = close_format,
    .split = regex_split,
    .new_parser = regex_new_parser,
    .free_parser = regex_free_parser,
    .parse = regex_parse,
};
