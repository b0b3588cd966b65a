#include "formats/csv/detection/summary_rows.h"

#include "value/infer.h"

/* No row of totals is longer, which bounds the search for its start. */
enum { MAX_TOTALS_BYTES = 1 << 16 };

typedef enum { CELL_BLANK, CELL_NUMBER, CELL_TIME, CELL_TEXT, CELL_CLASSES } cell_class;

static cell_class classify(rowmill_text cell)
{
    static const spelling CLEANED = {.is_clean = true};
    evidence seen = {0};
    evidence_observe(&seen, cell, TEXT_PLAIN, &CLEANED);
    if (evidence_is_empty(&seen))
        return CELL_BLANK;
    if (evidence_integer_digits(&seen) > 0)
        return CELL_NUMBER;
    return evidence_has_times(&seen) ? CELL_TIME : CELL_TEXT;
}

/* Reads the next cell of a record, which is empty past its end. */
static rowmill_text next_cell(const csv_dialect *dialect, size_t column, const char **at,
                              const char *end)
{
    return *at < end ? text_trim(csv_read_field(dialect, column, at, end).text) : TEXT("");
}

bool csv_is_units_row(const csv_sample *sample, size_t index)
{
    if (index + 1 >= sample->count || csv_is_malformed(&sample->rows[index].record))
        return false;
    const char *at[CSV_SAMPLE_ROWS];
    for (size_t row = index; row < sample->count; row++)
        at[row] = sample->rows[row].record.start;
    const char *end = sample->rows[index].record.end;
    size_t units = 0;
    size_t other_words = 0;
    for (size_t column = 0; at[index] < end; column++) {
        rowmill_text cell = next_cell(&sample->dialect, column, &at[index], end);
        size_t below[CELL_CLASSES] = {0};
        for (size_t row = index + 1; row < sample->count; row++)
            below[classify(
                next_cell(&sample->dialect, column, &at[row], sample->rows[row].record.end))]++;
        cell_class own = classify(cell);
        if (own == CELL_NUMBER || own == CELL_TIME)
            return false;
        if (own == CELL_TEXT && below[CELL_NUMBER] > below[CELL_TEXT])
            ++*(clean_is_measuring_unit(cell) ? &units : &other_words);
    }
    return units > 0 && units >= other_words;
}

static bool is_totals_row(const csv_dialect *dialect, const char *at, const char *end)
{
    size_t labels = 0;
    size_t numbers = 0;
    for (size_t column = 0; at < end; column++) {
        rowmill_text cell = next_cell(dialect, column, &at, end);
        cell_class found = classify(cell);
        if (found > CELL_NUMBER && !clean_is_totals_label(cell))
            return false;
        labels += found == CELL_TEXT;
        numbers += found == CELL_NUMBER;
    }
    return labels > 0 && numbers > 0;
}

bool csv_may_end_in_totals(const csv_sample *sample, size_t first)
{
    for (size_t row = first; row + 1 < sample->count; row++)
        if (is_totals_row(&sample->dialect, sample->rows[row].record.start,
                          sample->rows[row].record.end))
            return false;
    return true;
}

const char *csv_find_totals(const csv_dialect *dialect, rowmill_text text)
{
    const char *end = text.data + text.size;
    const char *limit = end - MIN(text.size, MAX_TOTALS_BYTES);
    for (const char *line_end = end; line_end > limit;) {
        const char *start = line_end;
        while (start > limit && !csv_is_line_end(start[-1]))
            start--;
        if (start > text.data && !csv_is_line_end(start[-1]))
            break;
        rowmill_text line = text_between(start, line_end);
        if (text_trim(line).size > 0) {
            csv_record record = csv_read_record(dialect, line, true, NULL, 0);
            if (record.kind == CSV_FIELDS && is_totals_row(dialect, start, line_end))
                return start;
            if (record.kind != CSV_BLANK && record.kind != CSV_COMMENT)
                break;
        }
        line_end = start - (start > limit);
    }
    return end;
}
