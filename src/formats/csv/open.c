/* Opening a file reads the options, detects whatever they leave open from the file's head, and
 * takes the column names from the header. A guess that could lose or misread data produces a
 * warning, which names the option that overrides it. */
#include "formats/csv/open.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "adapter/open_context.h"
#include "base/error.h"
#include "formats/csv/detection/detect.h"
#include "formats/csv/detection/summary_rows.h"
#include "formats/csv/grammar/quoting.h"
#include "formats/csv/grammar/skipped.h"
#include "formats/csv/names.h"

/* If this many sampled rows have an ordinary value of several lines, the file's writer evidently
 * quotes them. Checking each would only keep the file off the fast path. */
enum { USUAL_MULTILINE_ROWS = 4 };

/* What the steps of csv_open share. */
typedef struct {
    rowmill_opening *opening;
    csv_settings settings;
    rowmill_text skipped; /* The lines that skip_rows names, without a sep= line. */
    csv_layout layout;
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

static int64_t lines_before(const open_state *state, const char *at)
{
    rowmill_opening *opening = state->opening;
    return KERNEL_PICK(count_line_ends, opening->kernel)(text_between(opening->head.data, at));
}

static rowmill_status set_error_offset(const open_state *state, const char *at,
                                       rowmill_status status)
{
    if (state->error != NULL)
        state->error->offset = (int64_t)offset_of(state, at);
    return status;
}

/* Excel lets a first line such as sep=; name the delimiter. Returns that delimiter, or 0. */
static char announced_delimiter(rowmill_text line)
{
    if (line.size == 7 && line.data[0] == '"' && line.data[6] == '"')
        line = (rowmill_text){line.data + 1, 5};
    if (line.size != 5 || !text_equals_ignoring_case((rowmill_text){line.data, 4}, TEXT("sep=")))
        return 0;
    return line.data[4];
}

/* Returns the head without its sep= line and the lines that skip_rows names. */
static rowmill_text skip_leading_lines(open_state *state)
{
    csv_dialect *dialect = &state->settings.dialect;
    const char *at = state->opening->head.data, *end = at + state->opening->head.size;
    int64_t lines = state->settings.skip_rows;
    char announced = announced_delimiter(text_between(at, csv_find_line_end(at, end)));
    if (csv_allows_delimiter(dialect, announced)) {
        at = csv_skip_line_end(csv_find_line_end(at, end), end);
        lines--;
        if (dialect->delimiter == 0)
            dialect->delimiter = announced;
    }
    const char *start = at;
    for (; lines > 0 && at < end; lines--)
        at = csv_skip_line_end(csv_find_line_end(at, end), end);
    state->skipped = text_between(start, at);
    return text_between(at, end);
}

/* Detects the layout, and extends the head until it holds a row or the whole file. */
static rowmill_status detect(open_state *state)
{
    rowmill_opening *opening = state->opening;
    for (;;) {
        rowmill_text text = skip_leading_lines(state);
        rowmill_opening_skip(opening, offset_of(state, text.data));
        csv_detect_layout(&state->layout, &state->settings, text, opening->head_is_whole,
                          opening->extension);
        if (state->layout.sample.count > 0 || opening->head_is_whole)
            return ROWMILL_OK;
        rowmill_status status = rowmill_opening_extend_head(opening, state->error);
        if (status != ROWMILL_OK)
            return status;
    }
}

/* Whether there are rows below the header, and all have this width. */
static bool rows_all_fit(const csv_layout *layout, size_t width, bool must_end_empty)
{
    size_t fitting = 0;
    for (size_t i = layout->header + 1; i < layout->sample.count; i++) {
        const csv_sample_row *row = &layout->sample.rows[i];
        fitting += row->record.width == width && (row->ends_empty || !must_end_empty);
    }
    return fitting > 0 && layout->header + 1 + fitting == layout->sample.count;
}

/* Checks the header, takes the table's width from it and skips it. A trailing delimiter that the
 * header lacks is allowed only if every sampled row has one. In a single row, it more likely means
 * that a value with a delimiter was not quoted. */
static rowmill_status take_header(open_state *state)
{
    const csv_sample_row *header = &state->layout.sample.rows[state->layout.header];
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
    if (header->ends_empty && rows_all_fit(&state->layout, record->width - 1, false)) {
        format->width--;
        format->has_trailing_delimiter = true;
    } else if (rows_all_fit(&state->layout, record->width + 1, true)) {
        format->has_trailing_delimiter = true;
        rowmill_opening_warn(state->opening, "rows end in a delimiter that the header lacks; the "
                                             "empty field after it is ignored");
    }
    rowmill_opening_skip(state->opening, offset_of(state, record->next));
    state->opening->blank_rows = header->blanks_before;
    return ROWMILL_OK;
}

/* The width is the number of given names. Without names it is that of the first row, or of the
 * widest sampled row if pad_rows is set. */
static size_t width_without_header(const open_state *state)
{
    const csv_sample *sample = &state->layout.sample;
    size_t width = state->settings.name_count;
    size_t rows_to_measure = width > 0 ? 0 : state->settings.pads_rows ? sample->count : 1;
    for (size_t i = 0; i < MIN(rows_to_measure, sample->count); i++)
        width = MAX(width, sample->rows[i].record.width);
    return width;
}

static rowmill_status name_columns(open_state *state, bool has_header)
{
    csv_format *format = state->format;
    const csv_record *first = &state->layout.sample.rows[state->layout.header].record;
    size_t given = state->settings.name_count;
    if (format->width > (uint64_t)state->opening->max_columns)
        return rowmill_error_set(state->error, ROWMILL_LIMIT_ERROR,
                                 "there are %zu columns, and max_columns allows %" PRId64,
                                 format->width, state->opening->max_columns);
    if (given > 0 && given != format->width)
        return rowmill_error_set(state->error, ROWMILL_PLAN_ERROR,
                                 "names: %zu are given, but the header has %zu fields", given,
                                 format->width);
    bool named = has_header && given == 0
                     ? csv_name_from_header(format, text_between(first->start, first->end))
                     : csv_name_from_options(format, state->opening->options);
    return named ? ROWMILL_OK : error_out_of_memory(state->error);
}

static void report_delimiter(const open_state *state)
{
    rowmill_opening *opening = state->opening;
    const csv_dialect *dialect = &state->format->dialect;
    const char spelled[] = {dialect->delimiter, dialect->skips_space ? ' ' : '\0', '\0'};
    rowmill_opening_describe(opening, "delimiter", strcmp(spelled, "\t") == 0 ? "tab" : spelled);
    opening->separator = (field_separator)dialect->delimiter;
    if (dialect->skips_space && !state->settings.dialect.skips_space)
        rowmill_opening_warn(opening,
                             "the space after each delimiter is left out of the values (to keep "
                             "it, set delimiter to \"%c\")",
                             dialect->delimiter);
    if (state->layout.other_delimiter != 0 && state->format->width > 1)
        rowmill_opening_warn(opening,
                             "read with the delimiter \"%c\", though \"%c\" fits as well (set "
                             "delimiter to choose)",
                             dialect->delimiter, state->layout.other_delimiter);
    else if (state->layout.other_delimiter != 0)
        rowmill_opening_warn(opening,
                             "read as one column, though later lines hold \"%c\" (if the first is "
                             "a title, set skip_rows; if not, set delimiter to \"%c\")",
                             state->layout.other_delimiter, dialect->delimiter);
}

static void report_titles(const open_state *state)
{
    const csv_layout *layout = &state->layout;
    if (layout->titles.table_start == 0)
        return;
    const csv_record *top = &layout->sample.rows[0].record;
    int64_t lines =
        lines_before(state, layout->sample.rows[layout->titles.table_start].record.start);
    if (layout->titles.confidence == CSV_TITLES_CERTAIN) {
        char count[24];
        (void)snprintf(count, sizeof count, "%" PRId64, lines);
        rowmill_opening_describe(state->opening, "skip_rows", count);
        rowmill_opening_warn(state->opening,
                             "skipped %s title line%s above the header, starting \"%.*s\" (set "
                             "skip_rows to choose)",
                             count, lines == 1 ? "" : "s",
                             TEXT_ARGS(text_between(top->start, top->end)));
    } else if (layout->titles.confidence == CSV_TITLES_LIKELY && top->width > 1) {
        rowmill_opening_warn(state->opening,
                             "the first row is read as the header, though it names few columns "
                             "(if it is a title, set skip_rows to %" PRId64 ")",
                             lines);
    }
}

static void report_doubtful_header(const open_state *state)
{
    const csv_layout *layout = &state->layout;
    if (!is_given(state, "has_header") && layout->titles.confidence == CSV_TITLES_UNLIKELY &&
        csv_looks_like_data(&layout->sample, layout->header))
        rowmill_opening_warn(state->opening,
                             "the first row is read as the header, though it looks "
                             "like data (set has_header to choose, or pattern if this is a log)");
}

/* Setting quote_char says what the quotes mean, so nothing is checked then. */
static csv_quote_checks choose_quote_checks(const open_state *state)
{
    const csv_sample *sample = &state->layout.sample;
    if (is_given(state, "quote_char") || sample->count == 0)
        return (csv_quote_checks){0};
    size_t multiline_rows = 0;
    bool has_suspect = false;
    for (size_t i = state->layout.header; i < sample->count; i++) {
        multiline_rows += sample->rows[i].record.spans_lines;
        has_suspect |= sample->rows[i].may_swallow_rows;
    }
    rowmill_text head = state->opening->head;
    rowmill_text table =
        text_between(sample->rows[state->layout.header].record.start, head.data + head.size);
    return (csv_quote_checks){.swallowed_rows =
                                  has_suspect || multiline_rows < USUAL_MULTILINE_ROWS,
                              .stray_quotes = true,
                              .uses_quoting = csv_uses_quoting(&sample->dialect, table)};
}

static void report_swallowed_rows(const open_state *state)
{
    if (state->format->checks.swallowed_rows &&
        state->layout.sample.rows[state->layout.header].may_swallow_rows)
        rowmill_opening_warn(state->opening,
                             "a quoted name in the header " CSV_SWALLOWED_ROWS_ADVICE);
}

static csv_blank_rows choose_blank_rows(const open_state *state)
{
    if (!state->settings.skips_blank_rows && state->format->width > 0)
        return CSV_KEEP_BLANK_ROWS;
    bool may_be_nulls = state->format->width == 1 && !is_given(state, "skip_blank_rows");
    return may_be_nulls ? CSV_WARN_OF_BLANK_ROWS : CSV_SKIP_BLANK_ROWS;
}

/* Every such value is expected: either an option skips it, or report_titles warns of it. */
static void count_value(void *opening, const char *at, rowmill_text path)
{
    (void)at;
    rowmill_opening_leave_out(opening, path, 1, true);
}

/* Counts the values above the header, and those of a header that `names` replaces. The lines of
 * skip_rows are read apart from the others, because a quote in them cannot reach further. */
static void count_skipped_values(const open_state *state, bool has_header)
{
    const csv_dialect *dialect = &state->format->dialect;
    csv_count_skipped(dialect, state->skipped, TEXT("title"), count_value, state->opening);
    if (!has_header)
        return;
    const csv_record *header = &state->layout.sample.rows[state->layout.header].record;
    csv_count_skipped(dialect,
                      text_between(state->skipped.data + state->skipped.size, header->start),
                      TEXT("title"), count_value, state->opening);
    if (state->settings.name_count > 0)
        csv_count_skipped(dialect, text_between(header->start, header->end), TEXT("header"),
                          count_value, state->opening);
}

/* Under `clean`, skips a row of units below the header, and decides whether to look for totals. */
static rowmill_status skip_summary_rows(open_state *state, bool has_header)
{
    bool is_clean = false;
    rowmill_status status =
        rowmill_options_get_bool(state->opening->options, "clean", &is_clean, state->error);
    if (!is_clean)
        return status;
    const csv_sample *sample = &state->layout.sample;
    size_t first = has_header ? state->layout.header + 1 : 0;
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

static rowmill_status open_format(open_state *state)
{
    rowmill_status status =
        csv_read_settings(state->opening->options, &state->settings, state->error);
    if (status != ROWMILL_OK)
        return status;
    status = detect(state);
    if (status != ROWMILL_OK)
        return status;

    csv_format *format = state->format;
    const csv_sample *sample = &state->layout.sample;
    format->dialect = sample->dialect;
    format->dialect.comment_prefix = arena_copy(&format->memory, sample->dialect.comment_prefix);
    if (format->dialect.comment_prefix.data == NULL)
        return error_out_of_memory(state->error);
    format->pads_rows = state->settings.pads_rows;
    format->footer_lines = state->settings.skip_footer;
    for (size_t i = 0; i < sample->count; i++)
        format->has_multiline_fields |= sample->rows[i].record.spans_lines;

    bool has_header = state->settings.has_header && sample->count > 0;
    if (has_header)
        status = take_header(state);
    else
        format->width = width_without_header(state);
    format->blank_rows = choose_blank_rows(state);
    format->checks = choose_quote_checks(state);
    count_skipped_values(state, has_header);
    report_delimiter(state);
    report_titles(state);
    if (has_header) {
        report_doubtful_header(state);
        report_swallowed_rows(state);
    }
    if (status == ROWMILL_OK)
        status = name_columns(state, has_header);
    if (status == ROWMILL_OK)
        status = skip_summary_rows(state, has_header);
    if (status != ROWMILL_OK || !has_header)
        return status;
    format->is_only_header =
        state->opening->head_is_whole && sample->count == state->layout.header + 1;
    report_stray_header(state);
    return ROWMILL_OK;
}

rowmill_status csv_open(rowmill_opening *opening, void **opened, rowmill_error *error)
{
    open_state state = {
        .opening = opening, .format = calloc(1, sizeof(csv_format)), .error = error};
    if (state.format == NULL)
        return error_out_of_memory(error);
    rowmill_status status = open_format(&state);
    if (status != ROWMILL_OK) {
        csv_close(state.format);
        return status;
    }
    *opened = state.format;
    return ROWMILL_OK;
}

void csv_close(void *opened)
{
    csv_format *format = opened;
    arena_free(&format->memory);
    free(format);
}
