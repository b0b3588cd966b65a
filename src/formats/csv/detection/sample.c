#include "formats/csv/detection/sample.h"

#include "formats/csv/grammar/quoting.h"

/* Whether a cell looks like a number, a date or a time. It need not be a valid one. */
static bool is_numeric(rowmill_text cell)
{
    bool has_digit = false;
    for (size_t i = 0; i < cell.size; i++) {
        if (is_digit(cell.data[i]))
            has_digit = true;
        else if (strchr(has_digit ? "+-.,:/ %TZEe" : "+-.$", cell.data[i]) == NULL)
            return false;
    }
    return has_digit;
}

static bool is_year(rowmill_text cell)
{
    return cell.size == 4 && is_digit(cell.data[2]) && is_digit(cell.data[3]) &&
           (text_starts_with(cell, TEXT("19")) || text_starts_with(cell, TEXT("20")));
}

static csv_sample_row describe_row(const csv_dialect *dialect, csv_record record,
                                   const csv_field *fields)
{
    csv_sample_row sampled = {.record = record};
    sampled.starts_empty = record.start[0] == dialect->delimiter;
    sampled.ends_empty = record.width > 1 && record.end[-1] == dialect->delimiter;
    size_t count = MIN(record.width, CSV_SAMPLE_COLUMNS);
    sampled.may_swallow_rows =
        record.spans_lines && csv_find_swallowed_rows(dialect, fields, count, count) < count;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && !fields[i].is_quoted && fields[i].text.size > 0) {
            sampled.has_space_after_delimiter |= fields[i].text.data[0] == ' ';
            sampled.has_value_after_delimiter |= fields[i].text.data[0] != ' ';
        }
        rowmill_text cell = text_trim(fields[i].text);
        if (cell.size == 0)
            continue;
        sampled.filled++;
        sampled.has_repeats |= i > 0 && text_equals(fields[i].text, fields[i - 1].text);
        if (i < 64 && is_numeric(cell)) {
            sampled.numeric_cells |= (uint64_t)1 << i;
            sampled.has_non_year_number |= !is_year(cell);
        }
    }
    return sampled;
}

void csv_take_sample(csv_sample *sample, const csv_dialect *dialect, rowmill_text text,
                     bool ends_file)
{
    csv_field fields[CSV_SAMPLE_COLUMNS];
    const char *at = text.data, *end = text.data + text.size;
    int64_t blanks = 0;
    bool follows_blank = false;
    sample->dialect = *dialect;
    sample->count = 0;
    while (at < end && sample->count < CSV_SAMPLE_ROWS) {
        csv_record record =
            csv_read_record(dialect, text_between(at, end), ends_file, fields, COUNT_OF(fields));
        if (record.kind == CSV_INCOMPLETE)
            return;
        at = record.next;
        if (record.kind == CSV_COMMENT)
            continue;
        if (record.kind == CSV_BLANK || text_trim(text_between(record.start, at)).size == 0) {
            blanks++;
            follows_blank = true;
            continue;
        }
        csv_sample_row *sampled = &sample->rows[sample->count++];
        *sampled = describe_row(dialect, record, fields);
        sampled->blanks_before = blanks;
        sampled->follows_blank = follows_blank;
        follows_blank = sampled->filled == 0;
    }
}

size_t csv_count_same_width(const csv_sample *sample, size_t first)
{
    const csv_sample_row *model = &sample->rows[first];
    size_t count = 0;
    for (const csv_sample_row *row = model; row < sample->rows + sample->count; row++)
        count += csv_row_fits(row, model->record.width) ||
                 (row->record.width > 1 && csv_row_fits(model, row->record.width));
    return count;
}
