#include "formats/csv/detection/sample.h"

#include "formats/csv/detection/cell.h"
#include "formats/csv/grammar/quoting.h"

static void note_kind(csv_kinds *kinds, uint64_t bit, csv_cell_kind kind)
{
    kinds->words |= kind == CELL_WORD ? bit : 0;
    kinds->values |= csv_is_value(kind) ? bit : 0;
    kinds->numbers |= csv_is_value(kind) && kind <= CELL_DECIMAL ? bit : 0;
    kinds->years |= kind == CELL_YEAR ? bit : 0;
    kinds->decimals |= kind == CELL_DECIMAL ? bit : 0;
}

static csv_sample_row describe_row(const csv_dialect *dialect, csv_record record,
                                   const csv_field *fields)
{
    csv_sample_row sampled = {.record = record,
                              .starts_quoted = fields[0].is_quoted,
                              .starts_empty = csv_is_empty(fields[0])};
    sampled.ends_empty = dialect->separation == CSV_DELIMITED && record.width > 1 &&
                         csv_starts_field(dialect, record.start, record.end);
    size_t count = MIN(record.width, CSV_SAMPLE_COLUMNS);
    sampled.may_swallow_rows =
        record.spans_lines && csv_find_swallowed_rows(dialect, fields, count, count) < count;
    for (size_t i = 0; i < count; i++) {
        rowmill_text cell = fields[i].text;
        if (i > 0 && cell.size > 0) {
            const char *start = cell.data - fields[i].is_quoted;
            bool has_space = dialect->skips_space ? start[-1] == ' ' : start[0] == ' ';
            sampled.has_space_after_delimiter |= has_space;
            sampled.has_value_after_delimiter |= !has_space && !fields[i].is_quoted;
        }
        csv_cell_kind kind = csv_classify_cell(cell);
        if (kind == CELL_EMPTY)
            continue;
        sampled.filled++;
        sampled.miscut += csv_is_miscut(dialect, fields[i], kind);
        sampled.has_repeats |= i > 0 && text_equals(cell, fields[i - 1].text);
        if (i < 64)
            note_kind(&sampled.kinds, (uint64_t)1 << i, kind);
    }
    return sampled;
}

void csv_extend_sample(csv_sample *sample, rowmill_text text, bool ends_file)
{
    csv_field fields[CSV_SAMPLE_COLUMNS];
    const csv_dialect *dialect = &sample->dialect;
    const char *at = text.data, *end = text.data + text.size;
    int64_t blanks = 0;
    bool follows_blank = false;
    while (at < end && sample->count < CSV_SAMPLE_ROWS) {
        csv_record record =
            csv_read_record(dialect, text_between(at, end), ends_file, fields, COUNT_OF(fields));
        if (record.kind == CSV_INCOMPLETE)
            return;
        at = record.next;
        if (record.kind == CSV_COMMENT || record.kind == CSV_END_MARK)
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

rowmill_text csv_sample_cell(const csv_sample *sample, size_t row, size_t column)
{
    const csv_record *record = &sample->rows[row].record;
    const char *at = record->start;
    for (size_t i = 0; i < column; i++)
        csv_read_field(&sample->dialect, i, &at, record->end);
    return text_trim(csv_read_field(&sample->dialect, column, &at, record->end).text);
}

/* One cell in five may differ, as in a row of units or a repeated header. */
static uint64_t bit_if_usual(uint64_t bit, size_t count, size_t filled)
{
    return count > 0 && 5 * count >= 4 * filled ? bit : 0;
}

csv_kinds csv_column_kinds(const csv_sample *sample, size_t first)
{
    uint64_t used = 0;
    for (size_t row = first; row < sample->count; row++)
        used |= sample->rows[row].kinds.words | sample->rows[row].kinds.values;
    csv_kinds columns = {0};
    for (; used != 0; used &= used - 1) {
        uint64_t bit = used & -used;
        size_t words = 0, values = 0, numbers = 0, years = 0, decimals = 0;
        for (size_t row = first; row < sample->count; row++) {
            const csv_kinds *kinds = &sample->rows[row].kinds;
            words += (kinds->words & bit) != 0;
            values += (kinds->values & bit) != 0;
            numbers += (kinds->numbers & bit) != 0;
            years += (kinds->years & bit) != 0;
            decimals += (kinds->decimals & bit) != 0;
        }
        columns.words |= bit_if_usual(bit, words, words + values);
        columns.values |= bit_if_usual(bit, values, words + values);
        columns.numbers |= bit_if_usual(bit, numbers, words + values);
        columns.years |= bit_if_usual(bit, years, words + values);
        columns.decimals |= bit_if_usual(bit, decimals, words + values);
    }
    return columns;
}

size_t csv_count_same_width(const csv_sample *sample, size_t first)
{
    size_t count = 0;
    for (size_t row = first; row < sample->count; row++)
        count += csv_rows_agree(&sample->rows[first], &sample->rows[row]);
    return count;
}
