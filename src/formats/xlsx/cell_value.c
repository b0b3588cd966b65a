#include "formats/xlsx/cell_value.h"

#include <stdio.h>

#include "formats/xlsx/elements.h"
#include "value/clean.h"
#include "value/float.h"
#include "value/parse_fast.h"

/* A spreadsheet keeps times to the millisecond. Further digits are the error of a binary fraction.
 */
enum { MILLISECONDS_PER_DAY = SECONDS_PER_DAY * 1000 };

/* Day 0 of each epoch, and the first and last days that a date can have, counted from 1970. */
enum { EPOCH_1900 = -25569, EPOCH_1904 = -24107, FIRST_DAY = -719162, LAST_DAY = 2932896 };
enum { FALSE_LEAP_DAY = 60, MAX_SERIAL = 4000000 };

static rowmill_value text_value(rowmill_text text)
{
    rowmill_value value;
    value.kind = ROWMILL_TEXT;
    value.as.text = text;
    return value;
}

COLD static bool read_any_number(rowmill_text text, rowmill_value *value)
{
    numeral number;
    __int128_t integer = 0;
    value->kind = ROWMILL_FLOAT64;
    if (!number_read_plain(text, &number))
        return value_read_non_finite(text, &value->as.float64);
    if (!number.integral || !numeral_to_scaled(&number, 0, &integer))
        return numeral_to_float64(&number, &value->as.float64);
    if (integer == (int64_t)integer)
        *value = (rowmill_value){ROWMILL_INT64, .as.int64 = (int64_t)integer};
    else
        *value = (rowmill_value){ROWMILL_DECIMAL,
                                 .as.decimal = {(uint64_t)integer, (int64_t)(integer >> 64), 0}};
    return true;
}

/* Excel writes 1.1 as 1.1000000000000001, so a fraction is put as the double that it stands for. */
HOT_INLINE bool read_number(rowmill_text text, rowmill_value *value)
{
    static const fast_bounds INTEGERS = {.integer_digits = SAFE_DIGITS};
    static const fast_bounds FLOATS = {
        .integer_digits = SAFE_DIGITS, .flags = FAST_ROUNDS, .scale = UINT8_MAX, .mark = '.' ^ '0'};
    if (text.size <= 8 && parse_fast_int64(text, INTEGERS, &value->as.int64)) {
        value->kind = ROWMILL_INT64;
        return true;
    }
    if (parse_fast_float64(text, FLOATS, &value->as.float64)) {
        value->kind = ROWMILL_FLOAT64;
        if (value->as.float64 == (double)(int64_t)value->as.float64) {
            value->kind = ROWMILL_INT64;
            value->as.int64 = (int64_t)value->as.float64;
        }
        return true;
    }
    return read_any_number(text, value);
}

/* Prints a time as ISO 8601 does, but with any number of hours. */
static rowmill_value clock_text(int64_t milliseconds, char spare[PRINT_CAPACITY])
{
    long long size = milliseconds < 0 ? -milliseconds : milliseconds;
    int length = snprintf(spare, PRINT_CAPACITY, "%s%02lld:%02lld:%02lld.%03lld",
                          milliseconds < 0 ? "-" : "", size / 3600000, size / 60000 % 60,
                          size / 1000 % 60, size % 1000);
    return text_value((rowmill_text){spare, (size_t)length - (size % 1000 == 0 ? 4 : 0)});
}

/* Replaces a number of days by what its format means. A format that hides the day or the time does
 * not remove it. Returns false if there is no such date. */
static bool apply_meaning(const xlsx_format *format, number_meaning meaning, rowmill_value *value,
                          char spare[PRINT_CAPACITY])
{
    double serial = value->kind == ROWMILL_INT64 ? (double)value->as.int64 : value->as.float64;
    if (value->kind == ROWMILL_DECIMAL || !(fabs(serial) < MAX_SERIAL))
        return false;
    int64_t milliseconds = (int64_t)(serial * MILLISECONDS_PER_DAY + (serial < 0 ? -0.5 : 0.5));
    int64_t clock = 0;
    int64_t day = divide_down(milliseconds, MILLISECONDS_PER_DAY, &clock);
    /* People write the end of a day as 24:00, and a time before midnight may be negative. */
    if (meaning == MEANS_DURATION ||
        (meaning == MEANS_TIME && milliseconds <= MILLISECONDS_PER_DAY)) {
        *value = clock_text(milliseconds, spare);
        return true;
    }
    if (!format->starts_in_1904 && format->has_false_leap_day && day <= FALSE_LEAP_DAY) {
        if (day == FALSE_LEAP_DAY)
            return false;
        day += day >= 0;
    }
    day += format->starts_in_1904 ? EPOCH_1904 : EPOCH_1900;
    if (day < FIRST_DAY || day > LAST_DAY)
        return false;
    if (meaning == MEANS_DATE && clock == 0) {
        value->kind = ROWMILL_DATE;
        value->as.days = (int32_t)day;
        return true;
    }
    value->kind = ROWMILL_TIMESTAMP;
    value->as.timestamp.seconds = day * SECONDS_PER_DAY + clock / 1000;
    value->as.timestamp.nanoseconds = (int32_t)(clock % 1000 * 1000000);
    value->as.timestamp.utc = false;
    return true;
}

static number_meaning meaning_of(const xlsx_format *format, const xlsx_cell *cell)
{
    return cell->style < format->styles.count ? (number_meaning)format->styles.items[cell->style]
                                              : MEANS_NUMBER;
}

/* Some writers give a date the time of midnight, which its format does not show. */
static rowmill_text without_midnight(rowmill_text text)
{
    const size_t date_size = strlen("YYYY-MM-DD");
    for (size_t i = date_size; i < text.size; i++)
        if (strchr("T0:.", text.data[i]) == NULL)
            return text;
    return (rowmill_text){text.data, MIN(text.size, date_size)};
}

HOT_INLINE bool find_shared_string(const xlsx_format *format, rowmill_text digits,
                                   rowmill_text *string)
{
    int64_t fast = 0;
    uint32_t index = 0;
    if (parse_fast_int64(digits, (fast_bounds){.integer_digits = 9}, &fast) && fast >= 0)
        index = (uint32_t)fast;
    else if (!xlsx_read_index(digits, &index))
        return false;
    if ((size_t)index + 1 >= format->string_ends.count)
        return false;
    const size_t *ends = format->string_ends.items + index;
    *string = (rowmill_text){format->strings.data + ends[0], ends[1] - ends[0]};
    return true;
}

static bool read_bool(rowmill_text text, rowmill_value *value)
{
    value->kind = ROWMILL_BOOL;
    value->as.boolean = text.data[0] == '1';
    return text.size == 1 ? text.data[0] == '0' || text.data[0] == '1'
                          : value_read_bool(text, &value->as.boolean);
}

cell_outcome xlsx_cell_value(const xlsx_format *format, const xlsx_cell *cell, rowmill_value *value,
                             char spare[PRINT_CAPACITY])
{
    number_meaning meaning = meaning_of(format, cell);
    switch (cell->type) {
    case CELL_NUMBER:
        if (!read_number(cell->text, value))
            break;
        return meaning == MEANS_NUMBER || apply_meaning(format, meaning, value, spare)
                   ? CELL_IS_VALUE
                   : CELL_IS_NO_DATE;
    case CELL_SHARED_STRING:
        value->kind = ROWMILL_TEXT;
        if (!find_shared_string(format, cell->text, &value->as.text))
            break;
        return CELL_IS_VALUE;
    case CELL_BOOL:
        if (!read_bool(cell->text, value))
            break;
        return CELL_IS_VALUE;
    case CELL_STRING:
        *value = text_value(cell->text);
        return CELL_IS_VALUE;
    case CELL_ISO_DATE:
        *value = text_value(meaning == MEANS_DATE ? without_midnight(cell->text) : cell->text);
        return CELL_IS_VALUE;
    case CELL_ERROR:
    case CELL_UNCALCULATED:
        *value = text_value(cell->text);
        return CELL_IS_NO_VALUE;
    case CELL_UNKNOWN:
        break;
    }
    *value = text_value(cell->text);
    return CELL_IS_MALFORMED;
}

bool xlsx_row_is_blank(const xlsx_format *format, const xlsx_row *row)
{
    for (size_t i = 0; i < row->cells.count; i++) {
        const xlsx_cell *cell = &row->cells.items[i];
        rowmill_text text = cell->text;
        bool is_text = cell->type == CELL_STRING || (cell->type == CELL_SHARED_STRING &&
                                                     find_shared_string(format, text, &text));
        if (!is_text || text.size > 0)
            return false;
    }
    return true;
}

bool xlsx_row_is_totals(const xlsx_format *format, const xlsx_row *row)
{
    bool has_label = false;
    bool has_number = false;
    for (size_t i = 0; i < row->cells.count; i++) {
        rowmill_value value;
        char spare[PRINT_CAPACITY];
        if (xlsx_cell_value(format, &row->cells.items[i], &value, spare) == CELL_IS_NO_VALUE)
            continue;
        if (value.kind == ROWMILL_INT64 || value.kind == ROWMILL_FLOAT64)
            has_number = true;
        else if (value.kind == ROWMILL_TEXT && clean_is_totals_label(text_trim(value.as.text)))
            has_label = true;
        else if (value.kind != ROWMILL_TEXT || text_trim(value.as.text).size > 0)
            return false;
    }
    return has_label && has_number;
}
