/* Values as text that reads back. Each function writes at `out` and returns where it stopped. */
#include <math.h>

#include "base/text.h"
#include "value/calendar.h"
#include "value/datetime.h"
#include "value/float.h"

static char *print_bytes(char *out, const char *bytes, size_t size)
{
    memcpy(out, bytes, size);
    return out + size;
}

static char *print_word(char *out, const char *word)
{
    return print_bytes(out, word, strlen(word));
}

/* With zeros before it, up to `width` digits, and with a point before the last `places`. */
static char *print_digits(char *out, __int128_t value, unsigned width, unsigned places)
{
    char reversed[MAX_DECIMAL_DIGITS + 2];
    unsigned count = 0;
    for (__uint128_t rest = wide_magnitude(value); rest > 0 || count < width; rest /= 10)
        reversed[count++] = (char)('0' + rest % 10);
    if (value < 0)
        *out++ = '-';
    while (count > 0) {
        if (count == places)
            *out++ = '.';
        *out++ = reversed[--count];
    }
    return out;
}

static char *print_decimal(char *out, __int128_t digits, unsigned places)
{
    return print_digits(out, digits, places + 1, places);
}

static char *print_field(char *out, const char *before, int64_t value)
{
    return print_digits(print_word(out, before), value, 2, 0);
}

/* Always with a point or an exponent, so that it stays a float. */
static char *print_float64(char *out, double value)
{
    if (!isfinite(value))
        return print_word(out, isnan(value) ? "NaN" : value < 0 ? "-inf" : "inf");
    char digits[ROUND_TRIP_DIGITS];
    numeral number = numeral_from_float64(value, digits);
    if (number.negative)
        *out++ = '-';
    int64_t whole_digits = number.digit_count + number.exponent;
    if (whole_digits < -3 || whole_digits > 16) {
        out = print_decimal(out, number.digits, (unsigned)number.digit_count - 1);
        return print_field(out, whole_digits > 0 ? "e+" : "e", whole_digits - 1);
    }
    int64_t places = MAX(-number.exponent, 1);
    __int128_t scaled = number.digits * wide_power((unsigned)(number.exponent + places));
    return print_decimal(out, scaled, (unsigned)places);
}

/* Takes off cycles of 400, 100, 4 and 1 years. The last of each may be a day longer. */
static char *print_date(char *out, int64_t days)
{
    int64_t rest = 0;
    int64_t year = 400 * divide_down(days + DAYS_BEFORE_1970, 146097, &rest);
    int64_t centuries = MIN(rest / 36524, 3);
    year += 100 * centuries + 4 * divide_down(rest - 36524 * centuries, 1461, &rest);
    int64_t years = MIN(rest / 365, 3);
    rest -= 365 * years;
    /* From March on, every five months have 153 days. */
    int64_t month = ((5 * rest + 2) / 153 + 2) % 12 + 1;
    out = print_digits(out, year + years + (month < 3), 4, 0);
    out = print_field(out, "-", month);
    return print_field(out, "-", rest - DAYS_FROM_MARCH[month] + 1);
}

static char *print_datetime(char *out, datetime when)
{
    int64_t clock = 0;
    out = print_date(out, divide_down(when.seconds, SECONDS_PER_DAY, &clock));
    if (!when.has_clock)
        return out;
    out = print_field(out, "T", clock / 3600);
    out = print_field(out, ":", clock / 60 % 60);
    out = print_field(out, ":", clock % 60);
    if (when.nanoseconds != 0) {
        out = print_digits(out, when.nanoseconds, 9, 9);
        while (out[-1] == '0')
            out--;
    }
    return print_word(out, when.zoned ? "Z" : "");
}

static char *print_value(char *out, const rowmill_value *value)
{
    switch (value->kind) {
    case ROWMILL_BOOL:
        return print_word(out, value->as.boolean ? "true" : "false");
    case ROWMILL_INT64:
        return print_decimal(out, value->as.int64, 0);
    case ROWMILL_FLOAT64:
        return print_float64(out, value->as.float64);
    case ROWMILL_DECIMAL:
        return print_decimal(out, value_decimal_digits(value), (unsigned)value->as.decimal.scale);
    default:
        return print_datetime(out, datetime_from_value(value));
    }
}

rowmill_text value_print(const rowmill_value *value, char out[VALUE_TEXT_CAPACITY])
{
    if (value->kind == ROWMILL_TEXT)
        return value->as.text;
    char *end = print_value(out, value);
    *end = '\0';
    return text_between(out, end);
}
