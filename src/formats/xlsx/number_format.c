#include "formats/xlsx/number_format.h"

#include "rowmill/adapter.h"

number_meaning xlsx_built_in_meaning(uint32_t id)
{
    /* Those from 27 to 36 and from 50 on belong to East Asian and Thai versions of Excel. Some are
     * times in one language and dates in another, and a time of a day or more is read as both. */
    static const struct {
        uint32_t first;
        uint32_t last;
        number_meaning meaning;
    } RANGES[] = {{14, 17, MEANS_DATE}, {18, 21, MEANS_TIME},     {22, 22, MEANS_TIMESTAMP},
                  {27, 31, MEANS_DATE}, {32, 35, MEANS_TIME},     {36, 36, MEANS_DATE},
                  {45, 45, MEANS_TIME}, {46, 46, MEANS_DURATION}, {47, 47, MEANS_TIME},
                  {50, 54, MEANS_DATE}, {55, 56, MEANS_TIME},     {57, 58, MEANS_DATE},
                  {71, 74, MEANS_DATE}, {75, 76, MEANS_TIME},     {77, 77, MEANS_TIMESTAMP},
                  {78, 78, MEANS_TIME}, {79, 79, MEANS_DURATION}, {80, 80, MEANS_TIME},
                  {81, 81, MEANS_DATE}};
    for (size_t i = 0; i < COUNT_OF(RANGES); i++)
        if (id >= RANGES[i].first && id <= RANGES[i].last)
            return RANGES[i].meaning;
    return MEANS_NUMBER;
}

enum {
    SHOWS_DAY = 1,
    SHOWS_MONTH_OR_MINUTE = 2,
    SHOWS_CLOCK = 4,
    SHOWS_ELAPSED = 8,
    SHOWS_DIGITS = 16
};

/* Removes the text up to `closing`, and that too. */
static rowmill_text take_until(rowmill_text *code, rowmill_text closing)
{
    rowmill_text inside = text_take_text(code, rowmill_text_find(*code, closing));
    text_take_text(code, MIN(code->size, closing.size));
    return inside;
}

/* Brackets also hold colours, conditions and currencies, such as [Red] and [$-409]. */
static bool is_elapsed_time(rowmill_text inside)
{
    for (size_t i = 0; i < inside.size; i++)
        if (strchr("hms", ascii_lower(inside.data[i])) == NULL)
            return false;
    return inside.size > 0;
}

/* Removes the first part of the code, and returns what that shows. */
static unsigned take_part(rowmill_text *code, unsigned shown)
{
    char letter = ascii_lower(text_take_text(code, 1).data[0]);
    switch (letter) {
    case '"':
        take_until(code, TEXT("\""));
        return 0;
    case '[':
        return is_elapsed_time(take_until(code, TEXT("]"))) ? SHOWS_ELAPSED : 0;
    case '\\':
    case '_':
    case '*':
        text_take_text(code, MIN(code->size, 1));
        return 0;
    case 'y':
    case 'd':
        return SHOWS_DAY;
    case 'm':
        return SHOWS_MONTH_OR_MINUTE;
    case 'h':
    case 's':
        return SHOWS_CLOCK;
    case '0':
        /* After the seconds, zeros stand for their fraction. */
        return shown & (SHOWS_CLOCK | SHOWS_ELAPSED) ? 0 : SHOWS_DIGITS;
    case '#':
    case '?':
        return SHOWS_DIGITS;
    default:
        return 0;
    }
}

number_meaning xlsx_code_meaning(rowmill_text code)
{
    /* The later sections are for negative numbers, zero and text. */
    unsigned shown = 0;
    while (code.size > 0 && (code.data[0] != ';' || shown == 0))
        shown |= take_part(&code, shown);
    /* Beside digits, letters are a unit that lacks its quotes, as in 0.00 USD. */
    if (shown == 0 || (shown & SHOWS_DIGITS))
        return MEANS_NUMBER;
    if (shown & SHOWS_ELAPSED)
        return MEANS_DURATION;
    if (!(shown & SHOWS_CLOCK))
        return MEANS_DATE;
    return shown & SHOWS_DAY ? MEANS_TIMESTAMP : MEANS_TIME;
}
