/* The search skips rows that are much emptier than the table or of another width, and then asks
 * whether the next row looks like a header. Being sparse is not enough to make a row a title, so
 * there must be a second sign: a blank line below it, the look of a remark or phrase, or a header
 * that puts words above numeric columns. */
#include "formats/csv/detection/titles.h"

#include <assert.h>

#include "formats/csv/detection/header.h"
#include "rowmill/adapter.h"

typedef struct {
    size_t width;
    /* The filled cells of the fullest row. Spreadsheets pad rows with empty cells, so this can be
     * far less than the width. */
    size_t filled;
    bool ends_empty; /* Its first row ends in a delimiter. */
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
            table = (table_size){width, filled, sample->rows[i].ends_empty};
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
    bool starts_with_number = (row->kinds.values & 1) != 0;
    bool is_pair = row->filled == 2 && !row->starts_empty && table.filled > 2;
    return !starts_with_number && (is_pair || row->filled <= table.filled / 2);
}

/* A phrase may have the table's width by chance. It then needs a blank line below it, and an
 * evident header below that. */
static bool stands_apart(const csv_sample *sample, size_t row)
{
    const csv_sample_row *title = &sample->rows[row];
    rowmill_text text = csv_record_text(&title->record);
    return row + 2 < sample->count && title[1].follows_blank && !title[2].follows_blank &&
           (row == 0 || title->follows_blank) && memchr(text.data, ' ', text.size) != NULL &&
           csv_judge_header(sample, row + 1) == CSV_HEADER_EVIDENT;
}

/* A line of metadata may be as full as any row, but it does not have the table's width. */
static bool is_unlike_table(const csv_sample *sample, const csv_sample_row *row, table_size table)
{
    if (sample->dialect.separation == CSV_FIXED)
        return csv_is_malformed(&row->record);
    return table.width > 1 && row->record.kind == CSV_FIELDS && !csv_row_fits(row, table.width) &&
           row->record.width + table.ends_empty != table.width;
}

static rowmill_text text_of_row(const csv_sample_row *row)
{
    return csv_record_text(&row->record);
}

/* Concatenating files can leave several copies of the header at the top. All but the last are
 * treated as titles. */
static csv_titles skip_copies(const csv_sample *sample)
{
    size_t last = 0;
    while (last + 1 < sample->count &&
           text_equals(text_of_row(&sample->rows[0]), text_of_row(&sample->rows[last + 1])))
        last++;
    bool has_copies = last > 0 && sample->rows[0].kinds.values == 0 && sample->rows[0].filled > 1 &&
                      csv_heads_value_column(sample, last);
    return has_copies ? (csv_titles){last, CSV_TITLES_CERTAIN, false} : (csv_titles){0};
}

/* Counts the rows from `first` on that fill several cells each and agree, up to a blank line or row
 * `end`. */
static size_t count_block(const csv_sample *sample, size_t first, size_t end)
{
    size_t row = first;
    while (row < end && sample->rows[row].filled > 1 &&
           csv_rows_agree(&sample->rows[first], &sample->rows[row]) &&
           (row == first || !sample->rows[row].follows_blank))
        row++;
    return row - first;
}

/* Whether a block has names above a column of values. Two pairs, such as By,Ann above
 * On,2024-01-02, are more likely to be labels and their values. */
static bool is_table(const csv_sample *sample, size_t first, size_t count)
{
    const csv_sample_row *top = &sample->rows[first];
    uint64_t columns = top->kinds.words;
    for (size_t row = first + 1; row < first + count; row++)
        columns &= sample->rows[row].kinds.values;
    return count > 1 && top->kinds.values == 0 && columns != 0 &&
           (count > 2 || top->filled > 2 || (columns & 1) != 0);
}

/* Rows are never skipped as titles if they include a table. The titles then end at that table. */
static csv_titles spare_tables(const csv_sample *sample, csv_titles titles)
{
    for (size_t row = 0; row < titles.table_start; row++) {
        size_t count = count_block(sample, row, titles.table_start);
        if (is_table(sample, row, count))
            return (csv_titles){row, row > 0 ? titles.confidence : CSV_TITLES_UNLIKELY, false};
        rowmill_text name = csv_sample_cell(sample, row, 0);
        bool is_label = name.size > 0 && name.data[name.size - 1] == ':';
        titles.may_be_table |= count > 1 && !is_label && sample->rows[row].kinds.values == 0 &&
                               sample->rows[row + count].follows_blank;
    }
    return titles;
}

/* Whether a row has several years above other numbers, as in Region,2020,2021. */
static bool has_years_as_names(const csv_sample *sample, size_t row)
{
    csv_kinds below = csv_column_kinds(sample, row + 1);
    return __builtin_popcountll(sample->rows[row].kinds.years & below.numbers & ~below.years) > 1;
}

static csv_titles find_titles(const csv_sample *sample)
{
    table_size table = measure_table(sample);
    size_t first = 0;
    bool is_set_apart = false, has_padded_cells = false, are_sparse = true;
    for (; first + 1 < sample->count; first++) {
        const csv_sample_row *title = &sample->rows[first];
        bool is_sparse = could_be_title(title, table);
        if (!is_sparse && !is_unlike_table(sample, title, table) && !stands_apart(sample, first))
            break;
        are_sparse &= is_sparse;
        has_padded_cells |= is_sparse && title->filled > 1 && title->record.width == table.width &&
                            title->record.kind == CSV_FIELDS;
        if (sample->rows[first + 1].follows_blank) {
            is_set_apart = true;
            has_padded_cells = false;
        }
    }
    const csv_sample_row *header = &sample->rows[first];
    size_t rows = csv_count_same_width(sample, first);
    if (first == 0 || header->record.width == 1 || rows < 2 || 2 * rows <= sample->count - first)
        return skip_copies(sample);

    rowmill_text top = text_of_row(&sample->rows[0]);
    bool is_phrase = are_sparse && memchr(top.data, ' ', top.size) != NULL;
    bool is_remark =
        text_starts_with(top, TEXT("# ")) || (are_sparse && text_contains(top, TEXT(": ")));
    bool has_names = header->record.kind == CSV_FIELDS && !header->has_repeats &&
                     (header->kinds.values & ~header->kinds.years) == 0;
    /* Words of a phrase are cells too where spaces separate, so being sparse says little there. */
    bool has_sign = is_set_apart || is_remark || (is_phrase && header->filled > 2);
    bool looks_like_header =
        has_names && (sample->dialect.separation == CSV_DELIMITED && are_sparse
                          ? has_sign || csv_heads_value_column(sample, first) ||
                                has_years_as_names(sample, first)
                          : is_set_apart || csv_judge_header(sample, first) == CSV_HEADER_EVIDENT);
    /* A full-width row with a few filled cells, right above the table, may be a header with some
     * empty names, so it is never skipped. */
    if (looks_like_header && !has_padded_cells)
        return (csv_titles){first, CSV_TITLES_CERTAIN, false};
    bool is_likely = looks_like_header || is_set_apart || is_phrase;
    return (csv_titles){first, is_likely ? CSV_TITLES_LIKELY : CSV_TITLES_UNLIKELY, false};
}

csv_titles csv_find_titles(const csv_sample *sample)
{
    assert(sample->count > 0);
    csv_titles titles = find_titles(sample);
    return titles.confidence == CSV_TITLES_UNLIKELY ? titles : spare_tables(sample, titles);
}
