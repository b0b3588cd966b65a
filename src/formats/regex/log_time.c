#include "formats/regex/log_time.h"

enum { MAX_FRACTION_DIGITS = 9, CLOCK_SIZE = sizeof "00:00:00" - 1 };

/* Each of the functions that read a part returns its end, or NULL. None looks at the end of the
 * text, but only a few bytes can be read past it before the caller notices. */

HOT_INLINE const char *read_two_digits(const char *at, unsigned *value)
{
    *value = (unsigned)(at[0] - '0') * 10 + (unsigned)(at[1] - '0');
    return is_digit(at[0]) && is_digit(at[1]) ? at + 2 : NULL;
}

HOT_INLINE const char *read_year(const char *at, unsigned *year)
{
    unsigned century = 0;
    if (read_two_digits(at, &century) == NULL || read_two_digits(at + 2, year) == NULL)
        return NULL;
    *year += 100 * century;
    return *year > 0 ? at + 4 : NULL;
}

/* A day below 10 may have a space in place of its zero, or nothing. */
HOT_INLINE const char *read_day(const char *at, unsigned *day)
{
    at += *at == ' ';
    if (read_two_digits(at, day) != NULL)
        return at + 2;
    *day = (unsigned)(*at - '0');
    return is_digit(*at) ? at + 1 : NULL;
}

/* The digits are left to be checked when the result is converted. */
HOT_INLINE const char *read_clock(const char *at, const char *end, log_time *time)
{
    if (at[2] != ':' || at[5] != ':')
        return NULL;
    memcpy(time->clock, at, CLOCK_SIZE);
    at += CLOCK_SIZE;
    if (at + 1 >= end || (*at != '.' && *at != ',') || !is_digit(at[1]))
        return at;
    const char *digits = ++at;
    while (at < end && is_digit(*at) && at - digits < MAX_FRACTION_DIGITS)
        at++;
    time->fraction = text_between(digits, at);
    return at;
}

HOT_INLINE const char *read_part(char letter, const char *at, const char *end, log_time *time)
{
    enum { FIRST_SHORT_YEAR = 69 }; /* As in POSIX. */
    switch (letter) {
    case 'Y':
        return read_year(at, &time->year);
    case 'y':
        at = read_two_digits(at, &time->year);
        time->year += time->year < FIRST_SHORT_YEAR ? 2000 : 1900;
        return at;
    case 'm':
        return read_two_digits(at, &time->month);
    case 'b':
        time->month = log_month_of(at);
        return time->month != 0 ? at + strlen("Oct") : NULL;
    case 'd':
        return read_day(at, &time->day);
    case 'T':
        return read_clock(at, end, time);
    case 't':
        memcpy(time->clock, (char[]){at[0], at[1], ':', at[2], at[3], ':', at[4], at[5]},
               CLOCK_SIZE);
        return at + strlen("000000");
    default:
        return at + strlen("Mon");
    }
}

bool log_time_read(rowmill_text text, const char *layout, log_time *time)
{
    *time = (log_time){0};
    const char *at = text.data;
    const char *end = at + text.size;
    for (; *layout != '\0' && at != NULL && at < end; layout++)
        if (*layout == '%')
            at = read_part(*++layout, at, end, time);
        else if (*at++ != *layout)
            return false;
    return *layout == '\0' && at == end;
}

bool log_time_read_yearless(rowmill_text text, log_time *time)
{
    static const char *const LAYOUTS[] = {"%b %d %T", "%m-%d %T", "%m%d %T"};
    for (size_t i = 0; i < COUNT_OF(LAYOUTS); i++)
        if (log_time_read(text, LAYOUTS[i], time))
            return true;
    return false;
}

HOT_INLINE void print_two_digits(char *out, unsigned value)
{
    out[0] = (char)('0' + value / 10);
    out[1] = (char)('0' + value % 10);
}

rowmill_text log_time_print(const log_time *time, char out[LOG_TIME_CAPACITY])
{
    char *end = mempcpy(out, "0000-00-00 ", strlen("0000-00-00 "));
    print_two_digits(out, time->year / 100);
    print_two_digits(out + 2, time->year % 100);
    print_two_digits(out + 5, time->month);
    print_two_digits(out + 8, time->day);
    end = mempcpy(end, time->clock, CLOCK_SIZE);
    if (time->fraction.size > 0) {
        *end++ = '.';
        end = mempcpy(end, time->fraction.data, time->fraction.size);
    }
    return text_between(out, end);
}
