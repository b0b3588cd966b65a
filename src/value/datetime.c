#include "value/datetime.h"

#include "base/text.h"
#include "value/calendar.h"
#include "value/digits.h"

static const char *const MONTHS[] = {"january",   "february", "march",    "april",
                                     "may",       "june",     "july",     "august",
                                     "september", "october",  "november", "december"};

/* The list starts on Thursday, as 1970-01-01 did. */
static const char *const WEEKDAYS[] = {"thursday", "friday",  "saturday", "sunday",
                                       "monday",   "tuesday", "wednesday"};

/* These abbreviations are ambiguous in general, so they are accepted only in the mail dates of RFC
 * 2822. */
static const struct {
    const char *name;
    int hours;
} MAIL_ZONES[] = {{"edt", -4}, {"est", -5}, {"cdt", -5}, {"cst", -6},
                  {"mdt", -6}, {"mst", -7}, {"pdt", -7}, {"pst", -8}};

typedef struct {
    const char *at;
    const char *end;
    bool is_non_iso; /* Some part of the text is not in ISO 8601 form. */
} datetime_scanner;

typedef enum {
    DATE_FIXED_ORDER,  /* The year comes first, or the month is a name. */
    DATE_EITHER_ORDER, /* As in 01/02/2024, the day and the month may be the other way round. */
    DATE_AS_IN_MAIL    /* As in 31 Dec 2024, after which a zone of RFC 2822 may follow. */
} date_form;

typedef struct {
    unsigned year;
    unsigned month;
    unsigned day;
    unsigned weekday; /* Its position in WEEKDAYS, from 1, or 0 if none is written. */
    date_form form;
    uint8_t mark; /* The date_mark of DATE_EITHER_ORDER. */
} written_date;

static datetime_scanner scanner_of(rowmill_text text)
{
    return (datetime_scanner){.at = text.data, .end = text.data + text.size};
}

HOT_INLINE char peek(const datetime_scanner *scanner)
{
    return (char)(scanner->at < scanner->end ? *scanner->at : '\0');
}

HOT_INLINE bool take_byte(datetime_scanner *scanner, char byte)
{
    bool found = peek(scanner) == byte;
    scanner->at += found;
    return found;
}

static bool take_spaces(datetime_scanner *scanner)
{
    const char *start = scanner->at;
    while (take_byte(scanner, ' '))
        continue;
    return scanner->at > start;
}

/* Reads at most `limit` digits and returns how many. */
HOT_INLINE unsigned take_number(datetime_scanner *scanner, unsigned limit, unsigned *value)
{
    unsigned count = 0;
    for (*value = 0; count < limit && is_digit(peek(scanner)); count++)
        *value = *value * 10 + (unsigned)(*scanner->at++ - '0');
    return count;
}

HOT_INLINE bool take_one_or_two_digits(datetime_scanner *scanner, unsigned *value)
{
    unsigned count = take_number(scanner, 2, value);
    scanner->is_non_iso |= count == 1;
    return count > 0;
}

static rowmill_text peek_word(const datetime_scanner *scanner)
{
    const char *end = scanner->at;
    while (end < scanner->end && ascii_lower(*end) >= 'a' && ascii_lower(*end) <= 'z')
        end++;
    return text_between(scanner->at, end);
}

static bool take_word(datetime_scanner *scanner, const char *word)
{
    if (ascii_lower(peek(scanner)) != word[0] ||
        !text_equals_ignoring_case(peek_word(scanner), text_of(word)))
        return false;
    scanner->at += strlen(word);
    return true;
}

/* Consumes one of `names`, or at least its first three letters, and returns its position from 1.
 * Returns 0 if there is none. */
static unsigned take_name(datetime_scanner *scanner, const char *const *names, unsigned count)
{
    rowmill_text word = peek_word(scanner);
    for (unsigned i = 0; word.size >= 3 && i < count; i++) {
        if (names[i][0] != ascii_lower(word.data[0]) || strlen(names[i]) < word.size ||
            !text_equals_ignoring_case(word, (rowmill_text){names[i], word.size}))
            continue;
        scanner->at += word.size;
        scanner->is_non_iso = true;
        return i + 1;
    }
    return 0;
}

static bool take_month_name(datetime_scanner *scanner, written_date *date)
{
    date->month = take_name(scanner, MONTHS, COUNT_OF(MONTHS));
    return date->month != 0;
}

static bool take_year(datetime_scanner *scanner, written_date *date)
{
    return take_number(scanner, 4, &date->year) == 4;
}

/* Consumes what follows a month's name, such as " 31, 2024". */
static bool take_day_and_year(datetime_scanner *scanner, written_date *date)
{
    take_byte(scanner, '.');
    if (!take_spaces(scanner) || !take_one_or_two_digits(scanner, &date->day))
        return false;
    take_byte(scanner, ',');
    return take_spaces(scanner) && take_year(scanner, date);
}

/* Consumes what follows a year, such as "-12-31" or "/12/31". */
static bool take_after_year(datetime_scanner *scanner, written_date *date)
{
    char mark = peek(scanner);
    scanner->is_non_iso |= mark != '-';
    return (mark == '-' || mark == '/') && take_byte(scanner, mark) &&
           take_one_or_two_digits(scanner, &date->month) && take_byte(scanner, mark) &&
           take_one_or_two_digits(scanner, &date->day);
}

/* Consumes what follows a day, such as ".12.2024", "/Dec/2024" or " Dec 2024". */
static bool take_after_day(datetime_scanner *scanner, written_date *date)
{
    char mark = peek(scanner);
    if (mark != '/' && mark != '.' && mark != '-' && mark != ' ')
        return false;
    scanner->at++;
    scanner->is_non_iso = true;
    if (mark == ' ')
        date->form = DATE_AS_IN_MAIL;
    else if (take_one_or_two_digits(scanner, &date->month))
        date->form = DATE_EITHER_ORDER;
    if (date->form == DATE_EITHER_ORDER)
        date->mark = mark == '/' ? DATE_SLASH : mark == '.' ? DATE_POINT : DATE_DASH;
    return (date->form == DATE_EITHER_ORDER || take_month_name(scanner, date)) &&
           take_byte(scanner, mark) && take_year(scanner, date);
}

static bool take_date(datetime_scanner *scanner, written_date *date)
{
    if (!is_digit(peek(scanner))) {
        date->weekday = take_name(scanner, WEEKDAYS, COUNT_OF(WEEKDAYS));
        if (date->weekday != 0) {
            take_byte(scanner, ',');
            take_spaces(scanner);
        }
        if (take_month_name(scanner, date))
            return take_day_and_year(scanner, date);
    }
    unsigned first = 0;
    unsigned count = take_number(scanner, 4, &first);
    if (count == 4) {
        date->year = first;
        return take_after_year(scanner, date);
    }
    date->day = first;
    return (count == 1 || count == 2) && take_after_day(scanner, date);
}

static bool take_fraction(datetime_scanner *scanner, datetime *out)
{
    unsigned digits = 0;
    unsigned count = take_number(scanner, 9, &digits);
    out->nanoseconds = (int32_t)(digits * INTEGER_POWERS[9 - count]);
    while (take_byte(scanner, '0'))
        continue;
    return count > 0 && !is_digit(peek(scanner));
}

/* Applies AM or PM, if one follows. */
static bool take_half_of_day(datetime_scanner *scanner, unsigned *hour)
{
    datetime_scanner ahead = *scanner;
    take_spaces(&ahead);
    bool afternoon = take_word(&ahead, "pm");
    if (!afternoon && !take_word(&ahead, "am"))
        return true;
    *scanner = ahead;
    scanner->is_non_iso = true;
    if (*hour < 1 || *hour > 12)
        return false;
    *hour = *hour % 12 + (afternoon ? 12 : 0);
    return true;
}

static bool take_clock(datetime_scanner *scanner, datetime *out)
{
    unsigned hour = 0;
    unsigned minute = 0;
    unsigned second = 0;
    if (!take_one_or_two_digits(scanner, &hour) || !take_byte(scanner, ':') ||
        take_number(scanner, 2, &minute) != 2)
        return false;
    if (take_byte(scanner, ':')) {
        if (take_number(scanner, 2, &second) != 2)
            return false;
        if ((take_byte(scanner, '.') || take_byte(scanner, ',')) && !take_fraction(scanner, out))
            return false;
    }
    if (scanner->at < scanner->end && !take_half_of_day(scanner, &hour))
        return false;
    out->seconds = (hour * 60 + minute) * 60 + second;
    out->has_clock = true;
    return hour < 24 && minute < 60 && second < 60;
}

/* Consumes an offset such as "+01", "+0100" or "+01:00". */
static bool take_offset(datetime_scanner *scanner, datetime *out)
{
    bool west = take_byte(scanner, '-');
    unsigned hours = 0;
    unsigned minutes = 0;
    if ((!west && !take_byte(scanner, '+')) || take_number(scanner, 2, &hours) != 2)
        return false;
    if ((take_byte(scanner, ':') || is_digit(peek(scanner))) &&
        take_number(scanner, 2, &minutes) != 2)
        return false;
    out->offset = (int32_t)(hours * 60 + minutes) * (west ? -60 : 60);
    return hours < 24 && minutes < 60;
}

static bool take_zone(datetime_scanner *scanner, bool mail_like, datetime *out)
{
    out->zoned = true;
    if (take_word(scanner, "z"))
        return true;
    if (take_word(scanner, "utc") || take_word(scanner, "gmt") || take_word(scanner, "ut")) {
        scanner->is_non_iso = true;
        return (peek(scanner) != '+' && peek(scanner) != '-') || take_offset(scanner, out);
    }
    for (size_t i = 0; mail_like && i < COUNT_OF(MAIL_ZONES); i++) {
        if (take_word(scanner, MAIL_ZONES[i].name)) {
            out->offset = MAIL_ZONES[i].hours * 3600;
            return true;
        }
    }
    return take_offset(scanner, out);
}

/* Consumes everything after a date: a separator, a time of day and perhaps a zone. */
static bool take_time(datetime_scanner *scanner, const written_date *date, datetime *out)
{
    const char *start = scanner->at;
    bool after_t = take_byte(scanner, 'T') || take_byte(scanner, 't');
    bool as_in_web_log = date->form != DATE_EITHER_ORDER && scanner->is_non_iso && !after_t &&
                         take_byte(scanner, ':');
    if (!after_t && !as_in_web_log) {
        take_byte(scanner, ',');
        if (!take_spaces(scanner))
            return false;
    }
    scanner->is_non_iso |= scanner->at - start > 1;

    const char *clock = scanner->at;
    if (!take_clock(scanner, out))
        return false;
    if (scanner->at == scanner->end)
        return true;
    bool lacks_seconds = text_between(clock, scanner->at).size <= strlen("10:00");
    scanner->is_non_iso |= take_spaces(scanner);
    /* 10:00-12:00 is more likely a range of times than a time with an offset. */
    if (lacks_seconds && !after_t && peek(scanner) == '-' && date->form != DATE_AS_IN_MAIL)
        return false;
    return take_zone(scanner, date->form == DATE_AS_IN_MAIL, out) && scanner->at == scanner->end;
}

/* Adds a date to the time of day in `out`. Returns false if the date does not exist, or contradicts
 * the weekday that was written. */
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
    datetime_scanner scanner = scanner_of(text);
    written_date date = {0};
    datetime time = {0};
    if (!take_date(&scanner, &date) ||
        (scanner.at < scanner.end && !take_time(&scanner, &date, &time)))
        return false;
    bool either_order = date.form == DATE_EITHER_ORDER;
    if (either_order && (time.has_clock ? written->timestamp_format : written->date_format) != NULL)
        return false;

    *out = (datetime_readings){.as = {time, time}, .mark = date.mark, .iso = !scanner.is_non_iso};
    if (add_date(&date, date.month, date.day, &out->as[0]))
        out->fits = either_order ? SPELLED_DAY_FIRST : ORDER_SPELLINGS;
    if (!either_order)
        out->as[1] = out->as[0];
    else if (add_date(&date, date.day, date.month, &out->as[1]))
        out->fits |= SPELLED_MONTH_FIRST;
    out->differ = out->fits == ORDER_SPELLINGS && out->as[0].seconds != out->as[1].seconds;
    return out->fits != 0;
}

bool datetime_read_clock(rowmill_text text, datetime *out)
{
    datetime_scanner scanner = scanner_of(text);
    *out = (datetime){0};
    return take_clock(&scanner, out) && scanner.at == scanner.end;
}

size_t datetime_read_fraction(rowmill_text text, datetime *out)
{
    datetime_scanner scanner = scanner_of(text);
    return take_fraction(&scanner, out) ? (size_t)(scanner.at - text.data) : 0;
}

size_t datetime_read_zone(rowmill_text text, datetime *out)
{
    datetime_scanner scanner = scanner_of(text);
    return take_zone(&scanner, false, out) ? (size_t)(scanner.at - text.data) : 0;
}

unsigned datetime_find_month(const char letters[3])
{
    datetime_scanner scanner = scanner_of((rowmill_text){letters, 3});
    return take_name(&scanner, MONTHS, COUNT_OF(MONTHS));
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
