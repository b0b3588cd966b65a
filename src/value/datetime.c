#include "value/datetime.h"

#include "base/text.h"
#include "value/calendar.h"
#include "value/digits.h"

static const char *const MONTHS[] = {"january",   "february", "march",    "april",
                                     "may",       "june",     "july",     "august",
                                     "september", "october",  "november", "december"};

/* From that of 1970-01-01. */
static const char *const WEEKDAYS[] = {"thursday", "friday",  "saturday", "sunday",
                                       "monday",   "tuesday", "wednesday"};

/* These mean other things elsewhere, so they count only in the dates of RFC 2822. */
static const struct {
    const char *name;
    int hours;
} MAIL_ZONES[] = {{"edt", -4}, {"est", -5}, {"cdt", -5}, {"cst", -6},
                  {"mdt", -6}, {"mst", -7}, {"pdt", -7}, {"pst", -8}};

typedef struct {
    const char *at;
    const char *end;
    bool loose; /* Something was written as ISO 8601 would not. */
} datetime_scanner;

typedef struct {
    unsigned year;
    unsigned month;
    unsigned day;
    unsigned weekday;  /* From 1, or 0 if none is written. */
    bool either_order; /* Day and month may be the other way round. */
    bool mail_like;    /* The day and then the month's name. */
} written_date;

static datetime_scanner scanner_of(rowmill_text text)
{
    return (datetime_scanner){.at = text.data, .end = text.data + text.size};
}

HOT_INLINE char peek(const datetime_scanner *scan)
{
    return (char)(scan->at < scan->end ? *scan->at : '\0');
}

HOT_INLINE bool take_byte(datetime_scanner *scan, char byte)
{
    bool found = peek(scan) == byte;
    scan->at += found;
    return found;
}

static bool take_spaces(datetime_scanner *scan)
{
    const char *start = scan->at;
    while (take_byte(scan, ' '))
        continue;
    return scan->at > start;
}

/* Reads at most `limit` digits and returns how many. */
HOT_INLINE unsigned take_number(datetime_scanner *scan, unsigned limit, unsigned *value)
{
    unsigned count = 0;
    for (*value = 0; count < limit && is_digit(peek(scan)); count++)
        *value = *value * 10 + (unsigned)(*scan->at++ - '0');
    return count;
}

HOT_INLINE bool take_one_or_two_digits(datetime_scanner *scan, unsigned *value)
{
    unsigned count = take_number(scan, 2, value);
    scan->loose |= count == 1;
    return count > 0;
}

static rowmill_text peek_word(const datetime_scanner *scan)
{
    const char *end = scan->at;
    while (end < scan->end && ascii_lower(*end) >= 'a' && ascii_lower(*end) <= 'z')
        end++;
    return text_between(scan->at, end);
}

static bool take_word(datetime_scanner *scan, const char *word)
{
    if (ascii_lower(peek(scan)) != word[0] ||
        !text_equals_ignoring_case(peek_word(scan), text_of(word)))
        return false;
    scan->at += strlen(word);
    return true;
}

/* Takes a name, or at least three letters of it, and returns its place from 1; else 0. */
static unsigned take_name(datetime_scanner *scan, const char *const *names, unsigned count)
{
    rowmill_text word = peek_word(scan);
    for (unsigned i = 0; word.size >= 3 && i < count; i++) {
        if (names[i][0] != ascii_lower(word.data[0]) || strlen(names[i]) < word.size ||
            !text_equals_ignoring_case(word, (rowmill_text){names[i], word.size}))
            continue;
        scan->at += word.size;
        scan->loose = true;
        return i + 1;
    }
    return 0;
}

static bool take_month_name(datetime_scanner *scan, written_date *date)
{
    date->month = take_name(scan, MONTHS, COUNT_OF(MONTHS));
    return date->month != 0;
}

static bool take_year(datetime_scanner *scan, written_date *date)
{
    return take_number(scan, 4, &date->year) == 4;
}

/* "31, 2024", after the month's name. */
static bool take_day_and_year(datetime_scanner *scan, written_date *date)
{
    take_byte(scan, '.');
    if (!take_spaces(scan) || !take_one_or_two_digits(scan, &date->day))
        return false;
    take_byte(scan, ',');
    return take_spaces(scan) && take_year(scan, date);
}

/* "-12-31" or "/12/31" */
static bool take_after_year(datetime_scanner *scan, written_date *date)
{
    char mark = peek(scan);
    scan->loose |= mark != '-';
    return (mark == '-' || mark == '/') && take_byte(scan, mark) &&
           take_one_or_two_digits(scan, &date->month) && take_byte(scan, mark) &&
           take_one_or_two_digits(scan, &date->day);
}

/* ".12.2024", "/Dec/2024" or " Dec 2024" */
static bool take_after_day(datetime_scanner *scan, written_date *date)
{
    char mark = peek(scan);
    if (mark != '/' && mark != '.' && mark != '-' && mark != ' ')
        return false;
    scan->at++;
    scan->loose = true;
    date->either_order = mark != ' ' && take_one_or_two_digits(scan, &date->month);
    date->mail_like = !date->either_order && mark == ' ';
    return (date->either_order || take_month_name(scan, date)) && take_byte(scan, mark) &&
           take_year(scan, date);
}

static bool take_date(datetime_scanner *scan, written_date *date)
{
    if (!is_digit(peek(scan))) {
        date->weekday = take_name(scan, WEEKDAYS, COUNT_OF(WEEKDAYS));
        if (date->weekday != 0) {
            take_byte(scan, ',');
            take_spaces(scan);
        }
        if (take_month_name(scan, date))
            return take_day_and_year(scan, date);
    }
    unsigned first = 0;
    unsigned count = take_number(scan, 4, &first);
    if (count == 4) {
        date->year = first;
        return take_after_year(scan, date);
    }
    date->day = first;
    return (count == 1 || count == 2) && take_after_day(scan, date);
}

static bool take_fraction(datetime_scanner *scan, datetime *out)
{
    unsigned digits = 0;
    unsigned count = take_number(scan, 9, &digits);
    out->nanoseconds = (int32_t)(digits * INTEGER_POWERS[9 - count]);
    while (take_byte(scan, '0'))
        continue;
    return count > 0 && !is_digit(peek(scan));
}

/* Applies AM or PM, if one follows. */
static bool take_half_of_day(datetime_scanner *scan, unsigned *hour)
{
    datetime_scanner ahead = *scan;
    take_spaces(&ahead);
    bool afternoon = take_word(&ahead, "pm");
    if (!afternoon && !take_word(&ahead, "am"))
        return true;
    *scan = ahead;
    scan->loose = true;
    if (*hour < 1 || *hour > 12)
        return false;
    *hour = *hour % 12 + (afternoon ? 12 : 0);
    return true;
}

static bool take_clock(datetime_scanner *scan, datetime *out)
{
    unsigned hour = 0;
    unsigned minute = 0;
    unsigned second = 0;
    if (!take_one_or_two_digits(scan, &hour) || !take_byte(scan, ':') ||
        take_number(scan, 2, &minute) != 2)
        return false;
    if (take_byte(scan, ':')) {
        if (take_number(scan, 2, &second) != 2)
            return false;
        if ((take_byte(scan, '.') || take_byte(scan, ',')) && !take_fraction(scan, out))
            return false;
    }
    if (scan->at < scan->end && !take_half_of_day(scan, &hour))
        return false;
    out->seconds = (hour * 60 + minute) * 60 + second;
    out->has_clock = true;
    return hour < 24 && minute < 60 && second < 60;
}

/* "+01", "+0100" or "+01:00" */
static bool take_offset(datetime_scanner *scan, datetime *out)
{
    bool west = take_byte(scan, '-');
    unsigned hours = 0;
    unsigned minutes = 0;
    if ((!west && !take_byte(scan, '+')) || take_number(scan, 2, &hours) != 2)
        return false;
    if ((take_byte(scan, ':') || is_digit(peek(scan))) && take_number(scan, 2, &minutes) != 2)
        return false;
    out->offset = (int32_t)(hours * 60 + minutes) * (west ? -60 : 60);
    return hours < 24 && minutes < 60;
}

static bool take_zone(datetime_scanner *scan, bool mail_like, datetime *out)
{
    out->zoned = true;
    if (take_word(scan, "z"))
        return true;
    if (take_word(scan, "utc") || take_word(scan, "gmt") || take_word(scan, "ut")) {
        scan->loose = true;
        return (peek(scan) != '+' && peek(scan) != '-') || take_offset(scan, out);
    }
    for (size_t i = 0; mail_like && i < COUNT_OF(MAIL_ZONES); i++) {
        if (take_word(scan, MAIL_ZONES[i].name)) {
            out->offset = MAIL_ZONES[i].hours * 3600;
            return true;
        }
    }
    return take_offset(scan, out);
}

/* All that follows a date. */
static bool take_time(datetime_scanner *scan, const written_date *date, datetime *out)
{
    const char *start = scan->at;
    bool after_t = take_byte(scan, 'T') || take_byte(scan, 't');
    bool as_in_web_log = !date->either_order && scan->loose && !after_t && take_byte(scan, ':');
    if (!after_t && !as_in_web_log) {
        take_byte(scan, ',');
        if (!take_spaces(scan))
            return false;
    }
    scan->loose |= scan->at - start > 1;

    const char *clock = scan->at;
    if (!take_clock(scan, out))
        return false;
    if (scan->at == scan->end)
        return true;
    bool lacks_seconds = text_between(clock, scan->at).size <= strlen("10:00");
    scan->loose |= take_spaces(scan);
    /* 10:00-12:00 is more likely a span of time than a zone. */
    if (lacks_seconds && !after_t && peek(scan) == '-' && !date->mail_like)
        return false;
    return take_zone(scan, date->mail_like, out) && scan->at == scan->end;
}

/* Moves a time of day to a date. */
static bool add_date(const written_date *date, unsigned month, unsigned day, datetime *out)
{
    if (!is_date(date->year, month, day))
        return false;
    int64_t days = days_since_1970(date->year, month, day);
    out->seconds += days * SECONDS_PER_DAY - out->offset;
    if (date->weekday == 0)
        return true;
    int64_t weekday = 0;
    divide_down(days, 7, &weekday);
    return weekday + 1 == date->weekday;
}

bool datetime_read(rowmill_text text, const spelling *written, datetime_readings *out)
{
    datetime_scanner scan = scanner_of(text);
    written_date date = {0};
    datetime time = {0};
    if (!take_date(&scan, &date) || (scan.at < scan.end && !take_time(&scan, &date, &time)))
        return false;
    if (date.either_order &&
        (time.has_clock ? written->timestamp_format : written->date_format) != NULL)
        return false;

    *out = (datetime_readings){.as = {time, time}, .iso = !scan.loose};
    if (add_date(&date, date.month, date.day, &out->as[0]))
        out->fits = date.either_order ? SPELLED_DAY_FIRST : ORDER_SPELLINGS;
    if (!date.either_order)
        out->as[1] = out->as[0];
    else if (add_date(&date, date.day, date.month, &out->as[1]))
        out->fits |= SPELLED_MONTH_FIRST;
    out->differ = out->fits == ORDER_SPELLINGS && out->as[0].seconds != out->as[1].seconds;
    return out->fits != 0;
}

bool datetime_read_clock(rowmill_text text, datetime *out)
{
    datetime_scanner scan = scanner_of(text);
    *out = (datetime){0};
    return take_clock(&scan, out) && scan.at == scan.end;
}

size_t datetime_read_fraction(rowmill_text text, datetime *out)
{
    datetime_scanner scan = scanner_of(text);
    return take_fraction(&scan, out) ? (size_t)(scan.at - text.data) : 0;
}

size_t datetime_read_zone(rowmill_text text, datetime *out)
{
    datetime_scanner scan = scanner_of(text);
    return take_zone(&scan, false, out) ? (size_t)(scan.at - text.data) : 0;
}

datetime datetime_from_value(const rowmill_value *value)
{
    if (value->kind == ROWMILL_DATE)
        return (datetime){.seconds = (int64_t)value->as.days * SECONDS_PER_DAY};
    return (datetime){.seconds = value->as.timestamp.seconds,
                      .nanoseconds = value->as.timestamp.nanoseconds,
                      .has_clock = true,
                      .zoned = value->as.timestamp.utc};
}

static int32_t units_per_second(time_unit unit)
{
    return (int32_t)INTEGER_POWERS[3 * unit];
}

static int32_t nanoseconds_per_unit(time_unit unit)
{
    return units_per_second(UNIT_NANO - unit);
}

bool datetime_to_units(const datetime *when, time_unit unit, int64_t *out)
{
    __int128_t count = (__int128_t)when->seconds * units_per_second(unit) +
                       when->nanoseconds / nanoseconds_per_unit(unit);
    *out = (int64_t)count;
    return *out == count && when->nanoseconds % nanoseconds_per_unit(unit) == 0;
}

datetime datetime_from_units(int64_t count, time_unit unit)
{
    int64_t rest = 0;
    int64_t seconds = divide_down(count, units_per_second(unit), &rest);
    return (datetime){.seconds = seconds,
                      .nanoseconds = (int32_t)rest * nanoseconds_per_unit(unit),
                      .has_clock = true};
}
