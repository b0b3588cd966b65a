/* The C library's strptime has no %f, discards what %Z reads, and reads %s in the local zone. So
 * this file reads those directives and %z itself. At each of them it matches the pattern so far,
 * parses the text that follows, and puts that text into the pattern as a literal. */
#include "value/strptime.h"

#include <locale.h>
#include <stdio.h>
#include <time.h>

#include "base/text.h"
#include "value/calendar.h"
#include "value/number.h"

enum { MAX_FORMATTED_SIZE = 255, MAX_EPOCH_DIGITS = 11 };

typedef struct {
    char text[MAX_FORMATTED_SIZE + 1];
    char pattern[2 * MAX_FORMATTED_SIZE + 1];
    size_t pattern_size;
    locale_t locale;
    struct tm fields;
    uint64_t directives; /* Has a bit for each letter that follows a % in the format. */
} format_reader;

static uint64_t directive_bit(char letter)
{
    return letter >= 'A' && letter <= 'z' ? (uint64_t)1 << (letter - 'A') : 0;
}

static bool has_any(const format_reader *reader, const char *letters)
{
    uint64_t wanted = 0;
    for (; *letters != '\0'; letters++)
        wanted |= directive_bit(*letters);
    return (reader->directives & wanted) != 0;
}

static bool extend_pattern(format_reader *reader, const char *bytes, size_t size)
{
    if (size >= sizeof reader->pattern - reader->pattern_size)
        return false;
    memcpy(reader->pattern + reader->pattern_size, bytes, size);
    reader->pattern_size += size;
    reader->pattern[reader->pattern_size] = '\0';
    return true;
}

/* Matches the pattern so far and returns the rest of the text, or NULL. */
static const char *match_pattern(format_reader *reader)
{
    reader->fields = (struct tm){.tm_mday = 1, .tm_hour = -1};
    return strptime_l(reader->text, reader->pattern, &reader->fields, reader->locale);
}

static size_t read_epoch(const char *text, datetime *out)
{
    size_t size = 0;
    for (; size < MAX_EPOCH_DIGITS && is_digit(text[size]); size++)
        out->seconds = out->seconds * 10 + (text[size] - '0');
    out->zoned = true;
    return size;
}

static bool read_directive(format_reader *reader, char directive, datetime *out)
{
    const char *rest = match_pattern(reader);
    if (rest == NULL)
        return false;
    size_t size = directive == 'f'   ? datetime_read_fraction(text_of(rest), out)
                  : directive == 's' ? read_epoch(rest, out)
                                     : datetime_read_zone(text_of(rest), out);
    out->has_clock = true;
    return size > 0 && extend_pattern(reader, rest, size);
}

/* Rejects a year of fewer than four digits, since %Y would read the 24 of 31/12/24 as the year
 * 24. */
static bool has_whole_year(const format_reader *reader, unsigned year)
{
    if (year >= 1000)
        return true;
    char digits[8];
    snprintf(digits, sizeof digits, "%04u", year);
    return strstr(reader->text, digits) != NULL;
}

/* strptime matches ISO weeks, ISO years, and other weeks without a weekday, but then ignores them.
 * Returns whether the date depends on such a field, and so would be wrong. */
static bool drops_week(const format_reader *reader)
{
    if (has_any(reader, "Gg") && !has_any(reader, "YyFDcx"))
        return true;
    return !has_any(reader, "dejFDcx") &&
           (has_any(reader, "V") || (has_any(reader, "UW") && !has_any(reader, "aAuw")));
}

/* strptime applies %p only to %I, and takes %I without %p to be in the morning. This keeps a plain
 * 12 as noon, and returns -1 for an hour that contradicts its AM or PM. */
static int hour_of_day(const format_reader *reader)
{
    int hour = MAX(reader->fields.tm_hour, 0);
    if (!has_any(reader, "pP"))
        return hour == 0 && has_any(reader, "Il") ? 12 : hour;
    return (hour >= 12) == (strcasestr(reader->text, "pm") != NULL) ? hour : -1;
}

static bool add_fields(const format_reader *reader, datetime *out)
{
    const struct tm *fields = &reader->fields;
    unsigned year = (unsigned)fields->tm_year + 1900;
    unsigned month = (unsigned)fields->tm_mon + 1;
    unsigned day = (unsigned)fields->tm_mday;
    int hour = hour_of_day(reader);
    if (!is_date(year, month, day) || !has_whole_year(reader, year) || drops_week(reader) ||
        hour < 0 || fields->tm_sec >= 60)
        return false;
    int clock = (hour * 60 + fields->tm_min) * 60 + fields->tm_sec;
    out->seconds =
        (int64_t)days_since_1970(year, month, day) * SECONDS_PER_DAY + clock - out->offset;
    out->has_clock |= fields->tm_hour >= 0 || clock != 0;
    return true;
}

static bool read_by_format(format_reader *reader, const char *format, datetime *out)
{
    reader->pattern[0] = '\0';
    reader->pattern_size = 0;
    reader->directives = 0;
    for (size_t size = 0; *format != '\0'; format += size) {
        size = format[0] == '%' ? strnlen(format, 2) : 1;
        reader->directives |= size == 2 ? directive_bit(format[1]) : 0;
        bool is_own = size == 2 && strchr("fszZ", format[1]) != NULL;
        if (!(is_own ? read_directive(reader, format[1], out)
                     : extend_pattern(reader, format, size)))
            return false;
    }
    const char *rest = match_pattern(reader);
    return rest != NULL && *rest == '\0' && (has_any(reader, "s") || add_fields(reader, out));
}

bool format_is_epoch(const char *format, time_unit *unit)
{
    static const char *const NAMES[] = {"epoch_s", "epoch_ms", "epoch_us", "epoch_ns"};
    for (size_t i = 0; format != NULL && format[0] == 'e' && i < COUNT_OF(NAMES); i++) {
        if (strcmp(format, NAMES[i]) == 0) {
            *unit = (time_unit)i;
            return true;
        }
    }
    return false;
}

/* The count may have a fraction and an exponent. It must lie in the years 1 to 9999, so that
 * milliseconds are not taken for seconds. */
static bool read_epoch_count(rowmill_text text, time_unit unit, datetime *out)
{
    const int64_t first = (int64_t)days_since_1970(1, 1, 1) * SECONDS_PER_DAY;
    const int64_t end = (int64_t)days_since_1970(10000, 1, 1) * SECONDS_PER_DAY;
    numeral number;
    __int128_t nanoseconds = 0;
    if (!number_read_plain(text, &number) ||
        !numeral_to_scaled(&number, 3 * (UNIT_NANO - unit), &nanoseconds))
        return false;
    __int128_t since_first = nanoseconds - (__int128_t)first * NANOSECONDS_PER_SECOND;
    if (since_first < 0 || since_first / NANOSECONDS_PER_SECOND >= end - first)
        return false;
    *out = (datetime){.seconds = first + (int64_t)(since_first / NANOSECONDS_PER_SECOND),
                      .nanoseconds = (int32_t)(since_first % NANOSECONDS_PER_SECOND),
                      .has_clock = true,
                      .zoned = true};
    return true;
}

bool datetime_read_formatted(rowmill_text text, const spelling *written, datetime *out)
{
    if ((written->date_format == NULL && written->timestamp_format == NULL) ||
        text.size > MAX_FORMATTED_SIZE || memchr(text.data, '\0', text.size) != NULL)
        return false;
    format_reader reader;
    memcpy(reader.text, text.data, text.size);
    reader.text[text.size] = '\0';
    /* The C locale is built in, so asking for it allocates nothing. */
    reader.locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);

    *out = (datetime){0};
    bool found = written->date_format != NULL && read_by_format(&reader, written->date_format, out);
    if (!found && written->timestamp_format != NULL) {
        *out = (datetime){.has_clock = true};
        time_unit unit = UNIT_SECOND;
        found = format_is_epoch(written->timestamp_format, &unit)
                    ? read_epoch_count(text, unit, out)
                    : read_by_format(&reader, written->timestamp_format, out);
    }
    freelocale(reader.locale);
    return found;
}

bool format_has_any(const char *format, const char *letters)
{
    while ((format = strchr(format, '%')) != NULL) {
        /* Flags, a width and a modifier may come before the letter. */
        format += 1 + strspn(format + 1, "_-^#0123456789EO");
        if (*format == '\0')
            return false;
        if (strchr(letters, *format++) != NULL)
            return true;
    }
    return false;
}
