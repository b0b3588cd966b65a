/* Opening a file reads the options, detects whatever they leave open from the file's head, and
 * takes the column names from the header. */
#include "formats/csv/open.h"

#include <inttypes.h>
#include <stdlib.h>

#include "adapter/open_context.h"
#include "base/error.h"
#include "formats/csv/detection/summary_rows.h"
#include "formats/csv/findings.h"
#include "formats/csv/grammar/quoting.h"
#include "formats/csv/grammar/skipped.h"
#include "formats/csv/names.h"
#include "formats/csv/repeated_header.h"

/* If this many sampled rows have an ordinary value of several lines, the file's writer evidently
 * quotes them. Checking each would only keep the file off the fast path. */
enum { USUAL_MULTILINE_ROWS = 4 };

/* What the steps of csv_open share. */
typedef struct {
    rowmill_opening *opening;
    csv_settings settings;
    rowmill_text skipped; /* The lines that skip_rows names, without a sep= line. */
    csv_detection found;
    csv_format *format;
    rowmill_error *error;
} open_state;

static bool is_given(const open_state *state, const char *option)
{
    return rowmill_options_get(state->opening->options, option) != NULL;
}

static size_t offset_of(const open_state *state, const char *at)
{
    return (size_t)(at - state->opening->head.data);
}

static rowmill_status set_error_offset(const open_state *state, const char *at,
                                       rowmill_status status)
{
    if (state->error != NULL)
        state->error->offset = (int64_t)offset_of(state, at);
    return status;
}

/* Excel lets a first line such as sep=; name the delimiter. Returns it, or empty text. */
static rowmill_text announced_delimiter(rowmill_text line)
{
    if (line.size == 7 && line.data[0] == '"' && line.data[6] == '"')
        line = (rowmill_text){line.data + 1, 5};
    if (line.size != 5 || !text_equals_ignoring_case((rowmill_text){line.data, 4}, TEXT("sep=")))
        return TEXT("");
    return (rowmill_text){line.data + 4, 1};
}

/* Returns the head without its sep= line and the lines that skip_rows names. */
static rowmill_text skip_leading_lines(open_state *state, csv_settings *settings)
{
    rowmill_text head = state->opening->head;
    if (state->opening->head_is_whole)
        head = csv_without_ctrl_z(&settings->dialect, head);
    const char *at = head.data, *end = at + head.size;
    int64_t lines = settings->skip_rows;
    rowmill_text announced = announced_delimiter(text_between(at, csv_find_line_end(at, end)));
    if (settings->dialect.separation != CSV_FIXED &&
        csv_allows_delimiter(&settings->dialect, announced)) {
        at = csv_next_line(at, end);
        lines--;
        if (settings->detects_delimiter)
            csv_set_delimiter(&settings->dialect, announced);
        settings->detects_delimiter = false;
    }
    const char *start = at;
    for (; lines > 0 && at < end; lines--)
        at = csv_next_line(at, end);
    state->skipped = text_between(start, at);
    return text_between(at, end);
}

/* Detects the layout, and extends the head until it holds a row or the whole file. */
static rowmill_status detect(open_state *state)
{
    rowmill_opening *opening = state->opening;
    for (;;) {
        csv_settings settings = state->settings;
        csv_head head = {&settings, skip_leading_lines(state, &settings), opening->head_is_whole,
                         opening->extension};
        if (!csv_detect(&state->found, &head, &state->format->memory))
            return error_out_of_memory(state->error);
        rowmill_opening_skip(opening, offset_of(state, state->found.start));
        if (!state->found.layout.is_cut_short)
            return ROWMILL_OK;
        rowmill_status status = rowmill_opening_extend_head(opening, state->error);
        if (status != ROWMILL_OK)
            return status;
    }
}

/* Copies the dialect, whose texts point into the options or the head. */
static bool keep_dialect(csv_format *format, const csv_dialect *dialect)
{
    rowmill_text delimiter = arena_copy(&format->memory, csv_delimiter(dialect));
    format->dialect = *dialect;
    format->dialect.comment_prefix = arena_copy(&format->memory, dialect->comment_prefix);
    if (delimiter.data == NULL || format->dialect.comment_prefix.data == NULL)
        return false;
    csv_set_delimiter(&format->dialect, delimiter);
    return true;
}

/* Whether there are rows below the header, and all have this width. */
static bool rows_all_fit(const csv_layout *layout, size_t width, bool must_end_empty)
{
    size_t fitting = 0;
    for (size_t i = layout->first + 1; i < layout->sample.count; i++) {
        const csv_sample_row *row = &layout->sample.rows[i];
        fitting += row->record.width == width && (row->ends_empty || !must_end_empty);
    }
    return fitting > 0 && layout->first + 1 + fitting == layout->sample.count;
}

/* Checks the header, takes the table's width from it and skips it. A trailing delimiter that the
 * header lacks is allowed only if every sampled row has one. In a single row, it more likely means
 * that a value with a delimiter was not quoted. */
static rowmill_status take_header(open_state *state)
{
    const csv_sample_row *header = &state->found.layout.sample.rows[state->found.layout.first];
    const csv_record *record = &header->record;
    rowmill_text text = text_between(record->start, record->end);
    size_t valid = text_find_invalid_utf8(text);
    if (valid < text.size)
        return set_error_offset(
            state, text.data + valid,
            rowmill_error_set(state->error, ROWMILL_PARSE_ERROR,
                              "the header is not valid UTF-8 (set encoding, for "
                              "example to cp1252)"));
    const char *zero = memchr(text.data, '\0', text.size);
    if (zero != NULL)
        return set_error_offset(
            state, zero,
            rowmill_error_set(state->error, ROWMILL_PARSE_ERROR,
                              "the header holds a zero byte (if the file is UTF-16, "
                              "set encoding to UTF-16LE or UTF-16BE)"));
    if (csv_is_malformed(record))
        return set_error_offset(state, record->fault,
                                rowmill_error_set(state->error, ROWMILL_PARSE_ERROR,
                                                  "%s; if this line is a title, set skip_rows",
                                                  csv_describe_fault(record)));
    csv_format *format = state->format;
    format->width = record->width;
    if (state->found.layout.lacks_first_name) {
        format->width++;
    } else if (header->ends_empty && rows_all_fit(&state->found.layout, record->width - 1, false)) {
        format->width--;
        format->has_trailing_delimiter = true;
    } else if (rows_all_fit(&state->found.layout, record->width + 1, true)) {
        format->has_trailing_delimiter = true;
        rowmill_opening_warn(state->opening, "rows end in a delimiter that the header lacks; the "
                                             "empty field after it is ignored");
    }
    state->opening->blank_rows = header->blanks_before;
    return ROWMILL_OK;
}

/* The width is the number of given names. Without names it is that of the first row, or of the
 * widest sampled row if pad_rows is set. */
static size_t width_without_header(const open_state *state)
{
    const csv_sample *sample = &state->found.layout.sample;
    if (sample->dialect.separation == CSV_FIXED &&
        (sample->count > 0 || !sample->dialect.columns.are_detected))
        return sample->dialect.columns.count;
    size_t width = state->settings.name_count;
    size_t rows_to_measure = width > 0 ? 0 : state->settings.pads_rows ? sample->count : 1;
    for (size_t i = 0; i < MIN(rows_to_measure, sample->count); i++)
        width = MAX(width, sample->rows[i].record.width);
    return width;
}

static rowmill_status name_columns(open_state *state, bool has_header)
{
    csv_format *format = state->format;
    const csv_record *first = &state->found.layout.sample.rows[state->found.layout.first].record;
    size_t given = state->settings.name_count;
    if (format->width > (uint64_t)state->opening->max_columns)
        return rowmill_error_set(state->error, ROWMILL_LIMIT_ERROR,
                                 "there are %zu columns, and max_columns allows %" PRId64,
                                 format->width, state->opening->max_columns);
    if (given > 0 && given != format->width)
        return rowmill_error_set(state->error, ROWMILL_PLAN_ERROR,
                                 "names: %zu are given, but the %s has %zu fields", given,
                                 has_header ? "header" : "table", format->width);
    bool named = has_header && given == 0
                     ? csv_name_from_header(format, csv_record_text(first),
                                            state->found.layout.lacks_first_name)
                     : csv_name_from_options(format, state->opening->options);
    return named ? ROWMILL_OK : error_out_of_memory(state->error);
}

/* Setting quote_char says what the quotes mean, so nothing is checked then. */
static csv_quote_checks choose_quote_checks(const open_state *state)
{
    const csv_sample *sample = &state->found.layout.sample;
    if (is_given(state, "quote_char") || sample->count == 0)
        return (csv_quote_checks){0};
    size_t multiline_rows = 0;
    bool has_suspect = false;
    for (size_t i = state->found.layout.first; i < sample->count; i++) {
        multiline_rows += sample->rows[i].record.spans_lines;
        has_suspect |= sample->rows[i].may_swallow_rows;
    }
    rowmill_text head = state->opening->head;
    rowmill_text table =
        text_between(sample->rows[state->found.layout.first].record.start, head.data + head.size);
    return (csv_quote_checks){.swallowed_rows =
                                  has_suspect || multiline_rows < USUAL_MULTILINE_ROWS,
                              .stray_quotes = true,
                              .uses_quoting = csv_uses_quoting(&sample->dialect, table)};
}

static void report_swallowed_rows(const open_state *state)
{
    if (state->format->checks.swallowed_rows &&
        state->found.layout.sample.rows[state->found.layout.first].may_swallow_rows)
        rowmill_opening_warn(state->opening,
                             "a quoted name in the header " CSV_SWALLOWED_ROWS_ADVICE);
}

static csv_blank_rows choose_blank_rows(const open_state *state)
{
    if (!state->settings.skips_blank_rows && state->format->width > 0)
        return CSV_KEEP_BLANK_ROWS;
    bool may_be_nulls = state->format->width == 1 && !state->found.is_free_text &&
                        !is_given(state, "skip_blank_rows");
    return may_be_nulls ? CSV_WARN_OF_BLANK_ROWS : CSV_SKIP_BLANK_ROWS;
}

/* Every such value is expected: either an option skips it, or findings.c warns of it. */
static void count_value(void *opening, const char *at, rowmill_text path)
{
    (void)at;
    rowmill_opening_leave_out(opening, path, 1, true);
}

/* Counts the values above the rows, with those of a header that `names` replaces. The lines of
 * skip_rows are read apart from the others, because a quote in them cannot reach further. */
static void count_skipped_values(const open_state *state, bool has_header)
{
    const csv_dialect *dialect = &state->format->dialect;
    const csv_layout *layout = &state->found.layout;
    const csv_record *header = &layout->sample.rows[layout->first].record;
    const char *above = state->skipped.data + state->skipped.size;
    const struct {
        rowmill_text lines;
        const char *path;
    } parts[] = {{state->skipped, "title"},
                 {text_between(above, state->found.start), "title"},
                 {has_header ? text_between(state->found.start, header->start) : TEXT(""), "title"},
                 {has_header && state->settings.name_count > 0 ? csv_record_text(header) : TEXT(""),
                  "header"},
                 {layout->after_header, "after_header"}};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        csv_count_skipped(dialect, parts[i].lines, text_of(parts[i].path), count_value,
                          state->opening);
}

/* Returns the header if a row that equals it can only be a copy, and otherwise empty text. Numbers,
 * or the name of a lone column of text, could be data too. */
static rowmill_text distinctive_header(const open_state *state)
{
    const csv_layout *layout = &state->found.layout;
    const csv_sample_row *header = &layout->sample.rows[layout->first];
    bool is_distinctive =
        layout->has_header && header->kinds.words != 0 &&
        (header->filled > 1 || csv_heads_value_column(&layout->sample, layout->first));
    return is_distinctive ? csv_record_text(&header->record) : TEXT("");
}

/* Under `clean`, skips a row of units below the header, and decides whether to look for totals. */
static rowmill_status skip_summary_rows(open_state *state, bool has_header)
{
    bool is_clean = false;
    rowmill_status status =
        rowmill_options_get_bool(state->opening->options, "clean", &is_clean, state->error);
    if (!is_clean)
        return status;
    const csv_sample *sample = &state->found.layout.sample;
    size_t first = csv_first_data_row(&state->found.layout);
    state->format->skips_totals = csv_may_end_in_totals(sample, first);
    if (!has_header || !csv_is_units_row(sample, first))
        return ROWMILL_OK;
    const csv_sample_row *units = &sample->rows[first];
    const char *start = state->opening->head.data + state->opening->header_bytes;
    csv_count_skipped(&sample->dialect, text_between(start, units->record.end), TEXT("units"),
                      count_value, state->opening);
    rowmill_opening_skip(state->opening, offset_of(state, units->record.next));
    state->opening->blank_rows = units->blanks_before;
    return ROWMILL_OK;
}

static bool share_a_name(const csv_format *a, const csv_format *b)
{
    for (size_t i = 0; i < a->width; i++)
        for (size_t j = 0; j < b->width; j++)
            if (text_equals_ignoring_case(a->names[i], b->names[j]))
                return true;
    return false;
}

/* A file with a header and no rows is ordinary among others. But if the header is unlike theirs, it
 * may be a whole file that was misread as one line. */
static void report_stray_header(const open_state *state)
{
    const csv_format *format = state->format;
    const csv_format *first = state->opening->first_format;
    if (first == NULL || first->width == 0 || !(format->is_only_header || first->is_only_header) ||
        share_a_name(format, first))
        return;
    rowmill_opening_warn(state->opening,
                         "it shares no column with the first file, and %s has no rows (if it "
                         "should have some, check format and encoding)",
                         format->is_only_header ? "it" : "that");
}

static rowmill_status open_format(open_state *state, bool is_fixed)
{
    rowmill_opening *opening = state->opening;
    csv_format *format = state->format;
    rowmill_status status = csv_read_settings(opening->options, is_fixed, &format->memory,
                                              &state->settings, state->error);
    if (status != ROWMILL_OK)
        return status;
    status = detect(state);
    if (status != ROWMILL_OK)
        return status;

    const csv_layout *layout = &state->found.layout;
    const csv_sample *sample = &layout->sample;
    if (!keep_dialect(format, &sample->dialect))
        return error_out_of_memory(state->error);
    opening->separator = (field_separator)format->dialect.delimiter;
    format->pads_rows = state->settings.pads_rows;
    format->footer_lines =
        MAX(state->settings.skip_footer, csv_count_lines(state->found.footnotes));
    format->value_columns = csv_column_kinds(sample, csv_first_data_row(layout)).values;
    for (size_t i = 0; i < sample->count; i++)
        format->has_multiline_fields |= sample->rows[i].record.spans_lines;

    if (layout->has_header)
        status = take_header(state);
    else
        format->width = width_without_header(state);
    format->blank_rows = choose_blank_rows(state);
    format->checks = choose_quote_checks(state);
    count_skipped_values(state, layout->has_header);
    csv_report_findings(opening, &state->settings, &state->found, state->skipped);
    if (layout->has_header)
        report_swallowed_rows(state);
    if (status != ROWMILL_OK)
        return status;
    rowmill_opening_skip(opening, offset_of(state, csv_rows_start(layout)));
    status = name_columns(state, layout->has_header);
    if (status != ROWMILL_OK)
        return status;
    status = skip_summary_rows(state, layout->has_header);
    if (status != ROWMILL_OK)
        return status;
    if (!csv_remember_header(format, distinctive_header(state)))
        return error_out_of_memory(state->error);
    if (layout->has_header) {
        format->is_only_header = opening->head_is_whole && sample->count == layout->first + 1;
        report_stray_header(state);
    }
    return ROWMILL_OK;
}

static rowmill_status find_split_column(const open_state *state)
{
    csv_format *format = state->format;
    rowmill_status status = row_tables_init_listed(&format->tables, state->opening, state->error);
    while (format->split_index < format->width &&
           !text_equals(format->names[format->split_index], format->tables.split_by))
        format->split_index++;
    return status;
}

static rowmill_status open_as(bool is_fixed, rowmill_opening *opening, void **opened,
                              rowmill_error *error)
{
    open_state state = {
        .opening = opening, .format = calloc(1, sizeof(csv_format)), .error = error};
    if (state.format == NULL)
        return error_out_of_memory(error);
    rowmill_status status = open_format(&state, is_fixed);
    if (status == ROWMILL_OK)
        status = find_split_column(&state);
    if (status != ROWMILL_OK) {
        csv_close(state.format);
        return status;
    }
    *opened = state.format;
    return ROWMILL_OK;
}

rowmill_status csv_open(rowmill_opening *opening, void **opened, rowmill_error *error)
{
    return open_as(false, opening, opened, error);
}

rowmill_status csv_open_fixed(rowmill_opening *opening, void **opened, rowmill_error *error)
{
    return open_as(true, opening, opened, error);
}

void csv_close(void *opened)
{
    csv_format *format = opened;
    row_tables_free(&format->tables);
    arena_free(&format->memory);
    free(format);
}
