/* The search skips rows that are much emptier than the table, and then asks whether the next row
 * looks like a header. Being sparse is not enough to make a row a title, so there must be a second
 * sign: a blank line below it, the look of a remark or phrase, or a header that puts words above
 * numeric columns. */
#include "formats/csv/detection/titles.h"

#include <assert.h>

#include "rowmill/adapter.h"

typedef struct {
    size_t width;
    /* The filled cells of the fullest row. Spreadsheets pad rows with empty cells, so this can be
     * far less than the width. */
    size_t filled;
} table_size;

/* Finds the width whose rows hold the most cells. Counting cells instead of rows keeps many short
 * notes from outvoting a table. */
static table_size measure_table(const csv_sample *sample)
{
    table_size table = {0};
    size_t most_cells = 0;
    for (size_t i = 0; i < sample->count; i++) {
        size_t width = sample->rows[i].record.width, rows = 0, filled = 0;
        if (width == table.width)
            continue;
        for (const csv_sample_row *row = sample->rows + i; row < sample->rows + sample->count;
             row++) {
            if (row->record.width == width) {
                rows++;
                filled = MAX(filled, row->filled);
            }
        }
        if ((rows - 1) * width > most_cells) {
            most_cells = (rows - 1) * width;
            table = (table_size){width, filled};
        }
    }
    return table;
}

/* A title is a single phrase, a label and its value such as "Region:,North", or a few cells above a
 * wide table. */
static bool could_be_title(const csv_sample_row *row, table_size table)
{
    if (row->filled <= 1)
        return true;
    bool starts_with_number = (row->numeric_cells & 1) != 0;
    bool is_pair = row->filled == 2 && !row->starts_empty && table.filled > 2;
    return !starts_with_number && (is_pair || row->filled <= table.filled / 2);
}

static rowmill_text text_of_row(const csv_sample_row *row)
{
    return text_between(row->record.start, row->record.end);
}

/* Whether some column has a word in the header, and is numeric in most of the rows below. */
static bool heads_numeric_column(const csv_sample *sample, size_t header)
{
    for (uint64_t column = 1; column != 0; column <<= 1) {
        size_t numeric_cells = 0;
        for (size_t i = header + 1; i < sample->count; i++)
            numeric_cells +=
                (sample->rows[i].numeric_cells & ~sample->rows[header].numeric_cells & column) != 0;
        if (2 * numeric_cells >= sample->count - header)
            return true;
    }
    return false;
}

/* Looks for a time such as 10:30:00 anywhere in the row. This catches log lines, which have no
 * numeric cells because they have no delimiters. */
static bool has_time_of_day(rowmill_text row)
{
    for (const char *at = row.data; row.data + row.size - at >= 5; at++)
        if (is_digit(at[0]) && at[1] == ':' && is_digit(at[2]) && is_digit(at[3]) && at[4] == ':')
            return true;
    return false;
}

bool csv_looks_like_data(const csv_sample *sample, size_t row)
{
    const csv_sample_row *sampled = &sample->rows[row];
    return (sampled->has_non_year_number || has_time_of_day(text_of_row(sampled))) &&
           !heads_numeric_column(sample, row);
}

/* Concatenating files can leave several copies of the header at the top. All but the last are
 * treated as titles. */
static csv_titles skip_copies(const csv_sample *sample)
{
    size_t last = 0;
    while (last + 1 < sample->count &&
           text_equals(text_of_row(&sample->rows[0]), text_of_row(&sample->rows[last + 1])))
        last++;
    bool has_copies = last > 0 && sample->rows[0].numeric_cells == 0 &&
                      sample->rows[0].filled > 1 && heads_numeric_column(sample, last);
    return has_copies ? (csv_titles){last, CSV_TITLES_CERTAIN} : (csv_titles){0};
}

csv_titles csv_find_titles(const csv_sample *sample)
{
    assert(sample->count > 0);
    table_size table = measure_table(sample);
    size_t first = 0;
    bool is_set_apart = false, has_padded_cells = false;
    while (first + 1 < sample->count && could_be_title(&sample->rows[first], table)) {
        const csv_sample_row *title = &sample->rows[first++];
        has_padded_cells |= title->filled > 1 && title->record.width >= table.width;
        if (sample->rows[first].follows_blank) {
            is_set_apart = true;
            has_padded_cells = false;
        }
    }
    const csv_sample_row *header = &sample->rows[first];
    size_t rows = csv_count_same_width(sample, first);
    if (first == 0 || header->record.width == 1 || rows < 2 || 2 * rows <= sample->count - first)
        return skip_copies(sample);

    rowmill_text top = text_of_row(&sample->rows[0]);
    bool is_phrase = memchr(top.data, ' ', top.size) != NULL;
    bool is_remark =
        text_starts_with(top, TEXT("# ")) || rowmill_text_find(top, TEXT(": ")) < top.size;
    bool looks_like_header = header->record.kind == CSV_FIELDS && !header->has_non_year_number &&
                             !header->has_repeats &&
                             (is_set_apart || is_remark || heads_numeric_column(sample, first) ||
                              (is_phrase && header->filled > 2));
    /* A full-width row with a few filled cells, right above the table, may be a header with some
     * empty names, so it is never skipped. */
    if (looks_like_header && !has_padded_cells)
        return (csv_titles){first, CSV_TITLES_CERTAIN};
    bool is_likely = looks_like_header || is_set_apart || is_phrase;
    return (csv_titles){first, is_likely ? CSV_TITLES_LIKELY : CSV_TITLES_UNLIKELY};
}
