#include "formats/csv/detection/header.h"

#include "formats/csv/detection/cell.h"

/* Words are compared with those below them only in the first few columns. */
enum { COMPARED_COLUMNS = 8 };

static bool has_several(uint64_t bits)
{
    return (bits & (bits - 1)) != 0;
}

bool csv_heads_value_column(const csv_sample *sample, size_t row)
{
    const csv_kinds *top = &sample->rows[row].kinds;
    for (uint64_t names = ~top->values; names != 0; names &= names - 1) {
        size_t values = 0;
        for (size_t i = row + 1; i < sample->count; i++)
            values += (sample->rows[i].kinds.values & names & -names) != 0;
        if (2 * values >= sample->count - row)
            return true;
    }
    return false;
}

/* Returns the value of a cell of digits, or -1. */
static int64_t small_integer(rowmill_text cell)
{
    int64_t value = 0;
    for (size_t i = 0; i < cell.size; i++) {
        if (!is_digit(cell.data[i]) || i == 9)
            return -1;
        value = 10 * value + (cell.data[i] - '0');
    }
    return cell.size > 0 ? value : -1;
}

typedef enum { UNORDERED, RISING, EVENLY_RISING } integer_order;

/* Says how these cells are ordered, if they are several integers. Labels such as 0,1,2 rise. */
static integer_order order_of(const csv_sample *sample, size_t row, uint64_t cells)
{
    const csv_record *record = &sample->rows[row].record;
    const char *at = record->start;
    integer_order order = has_several(cells) ? EVENLY_RISING : UNORDERED;
    int64_t last = -1, step = 0;
    for (size_t i = 0; cells != 0; i++, cells >>= 1) {
        csv_field field = csv_read_field(&sample->dialect, i, &at, record->end);
        if ((cells & 1) == 0)
            continue;
        int64_t value = small_integer(text_trim(field.text));
        if (value <= last)
            return UNORDERED;
        if (step > 0 && value - last != step)
            order = RISING;
        step = last < 0 ? 0 : value - last;
        last = value;
    }
    return order;
}

/* Whether the numbers of a row may label the columns, because they are in an order that the values
 * below them lack. */
static bool may_be_labels(const csv_sample *sample, size_t row, uint64_t cells, csv_kinds below)
{
    const csv_sample_row *first = &sample->rows[row];
    integer_order order = order_of(sample, row, cells);
    if (order == UNORDERED)
        return false;
    if (first->starts_empty || (cells & ~below.decimals) == 0)
        return true;
    int enough = (cells & ~first->kinds.years) == 0 ? 2 : first->kinds.words != 0 ? 3 : 5;
    return order == EVENLY_RISING && __builtin_popcountll(cells) >= enough &&
           order_of(sample, row + 1, cells) != EVENLY_RISING;
}

/* Whether two texts have their digits in the same places, and at least three of them. */
static bool have_one_shape(rowmill_text a, rowmill_text b)
{
    size_t digits = 0;
    for (size_t i = 0; i < a.size && a.size == b.size; i++) {
        if (is_digit(a.data[i]) != is_digit(b.data[i]))
            return false;
        digits += is_digit(a.data[i]);
    }
    return digits >= 3;
}

/* Whether a word is a code such as AB-1042, or a date such as 05-Jan-2024, like all below it. */
static bool has_code(const csv_sample *sample, size_t row)
{
    enum { MIN_ROWS = 3 };
    uint64_t words = sample->rows[row].kinds.words & ((1 << COMPARED_COLUMNS) - 1);
    for (; words != 0 && sample->count - row >= MIN_ROWS; words &= words - 1) {
        rowmill_text cell = csv_sample_cell(sample, row, lowest_bit(words));
        size_t next = row + 1;
        while (next < sample->count &&
               have_one_shape(cell, csv_sample_cell(sample, next, lowest_bit(words))))
            next++;
        if (next == sample->count)
            return true;
    }
    return false;
}

/* Whether most of the row's words occur again in their columns, in rows that are not copies. */
static bool words_recur(const csv_sample *sample, size_t row)
{
    size_t width = MIN(sample->rows[row].record.width, COMPARED_COLUMNS);
    uint64_t words = sample->rows[row].kinds.words & (((uint64_t)1 << width) - 1), recurring = 0;
    rowmill_text cells[COMPARED_COLUMNS];
    for (size_t column = 0; column < width; column++)
        cells[column] = csv_sample_cell(sample, row, column);
    for (size_t i = row + 1; i < sample->count; i++) {
        const csv_record *record = &sample->rows[i].record;
        const char *at = record->start;
        uint64_t same = 0;
        for (size_t column = 0; column < width; column++) {
            csv_field field = csv_read_field(&sample->dialect, column, &at, record->end);
            same |= (uint64_t)text_equals(text_trim(field.text), cells[column]) << column;
        }
        /* The first cell of a copy may differ by a byte order mark. */
        if ((words & ~same & ~(uint64_t)csv_is_any_of(*record->start, "\x1A\xEF")) != 0)
            recurring |= words & same;
    }
    return recurring != 0 && 3 * __builtin_popcountll(recurring) >= __builtin_popcountll(words);
}

/* Judges a row that has no values but years, and no word above a column of them. */
static csv_header_verdict judge_words(const csv_sample *sample, size_t row)
{
    const csv_sample_row *first = &sample->rows[row];
    if (has_code(sample, row))
        return CSV_HEADER_ABSENT;
    bool is_all_null = first->kinds.words == 0 && first->filled > 1;
    return is_all_null || csv_has_time_of_day(csv_record_text(&first->record)) ||
                   words_recur(sample, row)
               ? CSV_HEADER_DOUBTFUL
               : CSV_HEADER_ASSUMED;
}

csv_header_verdict csv_judge_header(const csv_sample *sample, size_t row)
{
    csv_kinds top = sample->rows[row].kinds, below = csv_column_kinds(sample, row + 1);
    /* Years and dates name columns too, as in country,1990,1991. */
    uint64_t labels = (top.years & ~below.years) != 0 ? top.years : 0;
    uint64_t dates_above_numbers = top.values & ~top.numbers & below.numbers;
    uint64_t values = top.values & ~labels;
    uint64_t alike = values & below.values & ~dates_above_numbers;
    uint64_t names = top.words & below.values;
    /* One word among values, as in 7,unknown,2.5, may be a null. In the corner it is a name. */
    if (names != 0 && !has_several(names) && (names & 1) == 0 && has_several(alike))
        return CSV_HEADER_DOUBTFUL;
    if (names != 0 || has_several(dates_above_numbers))
        return CSV_HEADER_EVIDENT;
    if (values == 0)
        return labels == 0 || top.words != 0 ? judge_words(sample, row) : CSV_HEADER_ASSUMED;
    if (row + 1 == sample->count)
        return top.words == 0 ? CSV_HEADER_ABSENT : CSV_HEADER_DOUBTFUL;
    return alike != 0 && !may_be_labels(sample, row, values, below) ? CSV_HEADER_ABSENT
                                                                    : CSV_HEADER_DOUBTFUL;
}

/* Row names are distinct, and are words, quoted, or the numbers from 1 on. */
static bool could_name_row(const csv_sample *sample, size_t header, size_t row)
{
    rowmill_text name = csv_sample_cell(sample, row, 0);
    for (size_t above = header + 1; above < row; above++)
        if (text_equals(name, csv_sample_cell(sample, above, 0)))
            return false;
    return sample->rows[row].starts_quoted || (sample->rows[row].kinds.words & 1) != 0 ||
           small_integer(name) == (int64_t)(row - header) ||
           small_integer(name) == (int64_t)(row - header - 1);
}

bool csv_lacks_first_name(const csv_sample *sample, size_t row)
{
    const csv_sample_row *header = &sample->rows[row];
    size_t width = header->record.width, trailing_delimiters = 0;
    bool is_quoted =
        header->starts_quoted && row + 1 < sample->count && sample->rows[row + 1].starts_quoted;
    if (header->record.kind != CSV_FIELDS || header->kinds.values != 0 ||
        header->filled < MIN(width, CSV_SAMPLE_COLUMNS) ||
        (!is_quoted && (width < 2 || row + 2 >= sample->count)) ||
        sample->rows[row + 1].follows_blank)
        return false;
    for (size_t i = row + 1; i < sample->count; i++) {
        const csv_sample_row *below = &sample->rows[i];
        if (below->record.kind != CSV_FIELDS || below->record.width != width + 1 ||
            below->has_space_after_delimiter || !could_name_row(sample, row, i))
            return false;
        trailing_delimiters += below->ends_empty;
    }
    /* If the next row is a header itself, this one is a title. */
    return row + 1 + trailing_delimiters < sample->count &&
           csv_judge_header(sample, row + 1) != CSV_HEADER_EVIDENT &&
           (is_quoted || csv_column_kinds(sample, row + 1).values != 0);
}

bool csv_names_value_columns(const csv_dialect *dialect, rowmill_text line, uint64_t value_columns)
{
    size_t words = 0;
    const char *at = line.data, *end = line.data + line.size;
    for (size_t i = 0; at < end; i++) {
        csv_cell_kind kind = csv_classify_cell(csv_read_field(dialect, i, &at, end).text);
        if (csv_is_value(kind) || (kind != CELL_WORD && i < 64 && (value_columns >> i & 1)))
            return false;
        words += kind == CELL_WORD;
    }
    return words > 1;
}
