#include "formats/csv/detection/notes.h"

#include "formats/csv/detection/alignment.h"
#include "formats/csv/detection/cell.h"
#include "formats/csv/detection/consistency.h"

enum { MAX_FOOTNOTE_LINES = 64 };

const char *csv_skip_top_comments(rowmill_text text)
{
    const char *end = text.data + text.size, *last = text.data;
    for (const char *at = text.data; at < end && (*at == '#' || csv_is_line_end(*at));) {
        bool is_comment = *at == '#';
        at = csv_next_line(at, end);
        if (is_comment)
            last = at;
    }
    return last;
}

/* Returns the line that ends just before `at`, which must be after `top`. */
static rowmill_text line_before(const char *top, const char *at)
{
    if (csv_is_line_end(at[-1]))
        at -= 1 + (at - top > 1 && at[-2] == '\r' && at[-1] == '\n');
    return text_between(csv_find_line_start(top, at), at);
}

static size_t width_of(const csv_layout *layout, rowmill_text line)
{
    csv_record record = csv_read_record(&layout->sample.dialect, line, true, NULL, 0);
    return record.kind == CSV_FIELDS ? record.width : 0;
}

const char *csv_reclaim_comments(const csv_layout *layout, const char *top, const char *end)
{
    if (layout->sample.count == 0)
        return top;
    const csv_sample_row *first = &layout->sample.rows[0];
    if (layout->verdict == CSV_HEADER_EVIDENT || layout->first > 0 ||
        layout->sample.dialect.separation == CSV_FIXED)
        return end;
    rowmill_text line = line_before(top, end);
    if (text_starts_with(line, TEXT("# "))) {
        /* Above rows without a header, a last comment such as "# x y z" names the columns. */
        rowmill_text names = {line.data + 2, line.size - 2};
        uint64_t values = first->kinds.values;
        bool is_header = layout->verdict == CSV_HEADER_ABSENT && !first->follows_blank &&
                         width_of(layout, names) == first->record.width &&
                         csv_names_value_columns(&layout->sample.dialect, names, values);
        if (!is_header)
            return end;
        return layout->sample.dialect.separation == CSV_DELIMITED ? line.data : names.data;
    }
    while (end > top) {
        line = line_before(top, end);
        if (width_of(layout, line) != first->record.width || text_starts_with(line, TEXT("# ")))
            break;
        end = line.data;
    }
    return end;
}

bool csv_has_comments_among_rows(const csv_layout *layout)
{
    const csv_sample *sample = &layout->sample;
    size_t comments = 0;
    for (size_t i = layout->first; i < sample->count; i++) {
        if (sample->rows[i].record.start[0] != '#')
            continue;
        if (csv_rows_agree(&sample->rows[layout->first], &sample->rows[i]))
            return false;
        comments++;
    }
    return comments > 0;
}

/* The number of a note, as in 1.;Estimated, does not count. */
static bool has_values(const csv_dialect *dialect, rowmill_text line)
{
    for (const char *at = line.data, *end = at + line.size; at < end;) {
        rowmill_text cell = csv_read_field(dialect, 0, &at, end).text;
        if (csv_is_value(csv_classify_cell(cell)) && cell.data[cell.size - 1] != '.')
            return true;
    }
    return false;
}

/* Whether a record starts at `place`, which is not so if that is within quotes. */
static bool starts_record(const csv_dialect *dialect, rowmill_text rows, const char *place)
{
    const char *at = rows.data;
    while (at < place)
        at = csv_read_record(dialect, text_between(at, rows.data + rows.size), true, NULL, 0).next;
    return at == place;
}

/* Whether a line shows that the table is over, as a blank line does: a rule, or "(3 rows)". */
static bool closes_table(rowmill_text line)
{
    line = text_trim(line);
    return csv_is_rule(line) || text_starts_with(line, TEXT("___")) ||
           (text_starts_with(line, TEXT("(")) && line.data[line.size - 1] == ')');
}

rowmill_text csv_find_footnotes(const csv_layout *layout, const csv_head *head)
{
    const csv_dialect *dialect = &layout->sample.dialect;
    const char *top = csv_rows_start(layout), *end = head->text.data + head->text.size;
    size_t row = csv_first_data_row(layout);
    rowmill_text none = {end, 0};
    if (row >= layout->sample.count || dialect->separation != CSV_DELIMITED)
        return none;
    const csv_sample_row *model = &layout->sample.rows[row];
    const char *notes = end, *at = end;
    size_t last_width = 0;
    bool is_closed = false;
    for (size_t lines = 0; at > top && lines < MAX_FOOTNOTE_LINES; lines++) {
        rowmill_text line = line_before(top, at);
        csv_record record = csv_read_record(dialect, line, true, NULL, 0);
        if (record.kind != CSV_BLANK && text_trim(line).size > 0) {
            if (record.kind == CSV_FIELDS &&
                record.width + model->ends_empty >= model->record.width)
                return (notes > at || is_closed) && notes < end &&
                               starts_record(dialect, text_between(top, end), notes)
                           ? text_between(notes, end)
                           : none;
            /* Two lines of several cells each may be a second table. */
            if (has_values(dialect, line) || (record.width > 2 && record.width == last_width))
                return none;
            last_width = record.width;
            is_closed = record.width == 1 && closes_table(line);
            notes = line.data;
        }
        at = line.data;
    }
    return none;
}

/* Counts the words of a line, or returns 0 if its delimiters are those of a table. */
static size_t count_words_of_phrase(rowmill_text line)
{
    size_t words = 0, marks = 0;
    for (size_t i = 0; i < line.size; i++) {
        words += !csv_is_blank(line.data[i]) && (i == 0 || csv_is_blank(line.data[i - 1]));
        marks += csv_is_any_of(line.data[i], ",;|\t");
    }
    return words > 2 * marks + 1 ? words : 0;
}

bool csv_is_free_text(const csv_head *head)
{
    rowmill_text text = text_trim(head->text);
    const char *end = text.data + text.size;
    size_t lines = 0, phrases = 0, commas = 0;
    for (const char *at = text.data; at < end && lines < CSV_SAMPLE_ROWS;
         at = csv_next_line(at, end)) {
        rowmill_text line = text_trim(text_between(at, csv_find_line_end(at, end)));
        if (line.size > 0 && line.data[0] == '"' && line.data[line.size - 1] == '"')
            return false;
        lines += line.size > 0;
        phrases += count_words_of_phrase(line) > 2;
        commas += memchr(line.data, ',', line.size) != NULL;
    }
    /* A column of sentences under a short name is a table, unless their commas are not quoted. So
     * is one under a question, if the extension says so. */
    rowmill_text first = text_between(text.data, csv_find_line_end(text.data, end));
    bool could_be_name =
        !csv_has_time_of_day(first) && !csv_has_wide_gap(first) && !csv_is_rule(first);
    bool is_short_name = count_words_of_phrase(first) < 3 && strcmp(head->extension, "log") != 0 &&
                         (commas == 0 || memchr(first.data, ',', first.size) != NULL);
    bool is_name =
        could_be_name && (is_short_name || csv_delimiter_of_extension(head->extension) != 0);
    return lines > 1 && !is_name && 2 * phrases > lines;
}
