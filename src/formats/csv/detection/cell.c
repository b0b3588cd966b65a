#include "formats/csv/detection/cell.h"

static bool is_listed(rowmill_text cell, const char *const *words)
{
    enum { LONGEST_WORD = 5 };
    for (; cell.size <= LONGEST_WORD && *words != NULL; words++)
        if (ascii_lower(**words) == ascii_lower(cell.data[0]) &&
            text_equals_ignoring_case(cell, text_of(*words)))
            return true;
    return false;
}

/* Removes any signs and currency symbols from the start of a number. */
static rowmill_text without_prefix(rowmill_text cell)
{
    const rowmill_text prefixes[] = {TEXT("-"), TEXT("+"), TEXT("−"), TEXT("$"), TEXT("£"),
                                     TEXT("€"), TEXT("¥"), TEXT(" "), TEXT("-")};
    for (size_t i = 0; i < COUNT_OF(prefixes) && cell.size > 0 && !is_digit(cell.data[0]); i++)
        if (text_starts_with(cell, prefixes[i]))
            text_take_text(&cell, prefixes[i].size);
    return cell;
}

/* Returns CELL_WORD unless the cell is digits and the marks that numbers and dates have. */
static csv_cell_kind classify_digits(rowmill_text cell)
{
    size_t digits = 0, points = 0, commas = 0, exponents = 0, others = 0;
    for (size_t i = 0; i < cell.size; i++) {
        char byte = cell.data[i];
        if (is_digit(byte))
            digits++;
        else if (byte == '.')
            points++;
        else if (digits == 0 || !csv_is_any_of(byte, ",+-:/ %TZEe"))
            return CELL_WORD;
        else if (byte == ',')
            commas++;
        else if (ascii_lower(byte) == 'e' || ascii_lower(cell.data[i - 1]) == 'e' || byte == '%')
            exponents++;
        else
            others++;
    }
    if (digits == 0)
        return CELL_WORD;
    if (others > 0 || (points > 1 && commas == 0))
        return CELL_DATE;
    return points + commas + exponents > 0 ? CELL_DECIMAL : CELL_INTEGER;
}

static bool is_address(rowmill_text cell)
{
    const char *at = memchr(cell.data, '@', cell.size), *end = cell.data + cell.size;
    bool is_mail = at != NULL && at > cell.data && memchr(at, '.', (size_t)(end - at)) != NULL;
    bool is_url =
        text_starts_with(cell, TEXT("http://")) || text_starts_with(cell, TEXT("https://"));
    return (is_mail || is_url) && memchr(cell.data, ' ', cell.size) == NULL;
}

csv_cell_kind csv_classify_cell(rowmill_text cell)
{
    static const char *const MISSING[] = {"NA", "N/A", "#N/A", "NaN", "null", "None", "\\N", "-",
                                          "--", "?",   ".",    "..",  "inf",  "-inf", NULL};
    static const char *const BOOLEANS[] = {"true", "false", NULL};
    cell = text_trim(cell);
    if (cell.size == 0)
        return CELL_EMPTY;
    csv_cell_kind kind = classify_digits(without_prefix(cell));
    if (kind == CELL_INTEGER && cell.size == 4 &&
        (text_starts_with(cell, TEXT("18")) || text_starts_with(cell, TEXT("19")) ||
         text_starts_with(cell, TEXT("20"))))
        return CELL_YEAR;
    if (kind != CELL_WORD)
        return kind;
    if (is_listed(cell, MISSING))
        return CELL_MISSING;
    return is_listed(cell, BOOLEANS) || is_address(cell) ? CELL_LITERAL : CELL_WORD;
}

/* Whether the text has several numbers with only spaces between them. */
static bool is_list_of_numbers(rowmill_text text)
{
    size_t count = 0;
    for (const char *at = text.data, *end = at + text.size; at < end; count++) {
        const char *space = memchr(at, ' ', (size_t)(end - at));
        rowmill_text word = text_between(at, space != NULL ? space : end);
        csv_cell_kind kind = classify_digits(without_prefix(word));
        if (kind != CELL_INTEGER && kind != CELL_DECIMAL)
            return false;
        at = csv_skip_blanks(at + word.size, end);
    }
    return count > 1;
}

bool csv_is_miscut(const csv_dialect *dialect, csv_field field, csv_cell_kind kind)
{
    if (field.is_quoted)
        return false;
    rowmill_text text = field.text;
    if (dialect->separation == CSV_FIXED &&
        (text_contains(text, TEXT("  ")) || is_list_of_numbers(text)))
        return true;
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];
        bool is_punctuation = i + 1 < text.size && text.data[i + 1] == ' ';
        if ((unsigned char)byte < ' ' || byte == '|' || (byte == ';' && !is_punctuation) ||
            (byte == ',' && !is_punctuation && kind != CELL_DECIMAL))
            return true;
    }
    return false;
}

bool csv_has_time_of_day(rowmill_text text)
{
    for (const char *at = text.data; text.data + text.size - at >= 5; at++)
        if (is_digit(at[0]) && at[1] == ':' && is_digit(at[2]) && is_digit(at[3]) && at[4] == ':')
            return true;
    return false;
}

bool csv_is_rule(rowmill_text line)
{
    for (size_t i = 0; i < line.size; i++)
        if (!csv_is_any_of(line.data[i], "-=+ \t"))
            return false;
    return text_contains(line, TEXT("---")) || text_contains(line, TEXT("==="));
}
