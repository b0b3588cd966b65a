#include "print.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int64_t POWERS_OF_TEN[] = {1,      10,      100,      1000,      10000,
                                        100000, 1000000, 10000000, 100000000, 1000000000};

enum { SECONDS_PER_DAY = 86400, MAX_FAST_SCALE = 9 };

/* Writes at least `width` digits. */
static char *print_padded(char *out, uint64_t value, int width)
{
    int count = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        count++;
    count = count > width ? count : width;
    for (int i = count - 1; i >= 0; i--, value /= 10)
        out[i] = (char)('0' + value % 10);
    return out + count;
}

char *print_unsigned(char *out, uint64_t value)
{
    return print_padded(out, value, 1);
}

char *print_signed(char *out, int64_t value)
{
    *out = '-';
    return print_unsigned(out + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

char *print_decimal(char *out, __int128_t digits, int scale)
{
    const uint64_t ten_to_19 = 10000000000000000000U;
    __uint128_t magnitude = digits < 0 ? -(__uint128_t)digits : (__uint128_t)digits;
    *out = '-';
    out += digits < 0;
    if (magnitude < ten_to_19) {
        out = print_padded(out, (uint64_t)magnitude, scale + 1);
    } else {
        out = print_padded(out, (uint64_t)(magnitude / ten_to_19), scale + 1 - 19);
        out = print_padded(out, (uint64_t)(magnitude % ten_to_19), 19);
    }
    if (scale == 0)
        return out;
    memmove(out - scale + 1, out - scale, (size_t)scale);
    out[-scale] = '.';
    return out + 1;
}

/* Most floats were short decimals. An integer below 2^53 divided by an exact power of ten rounds
 * just as parsing those digits does, so equality proves the round trip. NULL for the others. */
static char *print_short_float(char *out, double value)
{
    for (int scale = 1; scale <= MAX_FAST_SCALE; scale++) {
        double power = (double)POWERS_OF_TEN[scale];
        double scaled = value * power;
        if (scaled >= 1e15)
            break;
        int64_t digits = (int64_t)(scaled + 0.5); /* NOLINT(bugprone-incorrect-roundings) */
        if ((double)digits / power == value)
            return print_decimal(out, digits, scale);
    }
    return NULL;
}

char *print_float(char *out, double value, bool single_precision)
{
    *out = '-';
    out += signbit(value) != 0;
    value = fabs(value);
    char *end = single_precision ? NULL : print_short_float(out, value);
    if (end != NULL)
        return end;
    int size = 0;
    for (int digits = single_precision ? 6 : 15; digits <= 17; digits++) {
        size = snprintf(out, PRINT_CAPACITY / 2, "%.*g", digits, value);
        if ((single_precision ? strtof(out, NULL) : strtod(out, NULL)) == value)
            break;
    }
    return strpbrk(out, ".e") != NULL ? out + size : mempcpy(out + size, ".0", 2);
}

static int64_t floor_divide(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

static char *print_field(char *out, char separator, int64_t value, int width)
{
    *out = separator;
    return print_padded(out + 1, (uint64_t)value, width);
}

/* Counted from 1 March of the year 0, leap days fall at the end of each year, of each four years
 * and of each era of 400, and the months from March on repeat their lengths every 153 days. */
char *print_date(char *out, int64_t days)
{
    days += 719468;
    int64_t era = floor_divide(days, 146097);
    int64_t in_era = days - era * 146097;
    int64_t century = (4 * in_era + 3) / 146097;
    int64_t in_century = in_era - century * 36524;
    int64_t years = (4 * in_century + 3) / 1461;
    int64_t in_year = in_century - years * 1461 / 4;
    int64_t from_march = (5 * in_year + 2) / 153;
    int64_t year = era * 400 + century * 100 + years + (from_march >= 10);
    *out = '-';
    out = print_padded(out + (year < 0), (uint64_t)llabs(year), 4);
    out = print_field(out, '-', (from_march + 2) % 12 + 1, 2);
    return print_field(out, '-', in_year - (153 * from_march + 2) / 5 + 1, 2);
}

char *print_time(char *out, int64_t ticks, int fraction_digits)
{
    int64_t seconds = ticks / POWERS_OF_TEN[fraction_digits];
    int64_t fraction = ticks % POWERS_OF_TEN[fraction_digits];
    out = print_padded(out, (uint64_t)(seconds / 3600), 2);
    out = print_field(out, ':', seconds / 60 % 60, 2);
    out = print_field(out, ':', seconds % 60, 2);
    if (fraction == 0)
        return out;
    for (; fraction % 1000 == 0; fraction /= 1000)
        fraction_digits -= 3;
    return print_field(out, '.', fraction, fraction_digits);
}

char *print_timestamp(char *out, int64_t ticks, int fraction_digits)
{
    int64_t per_day = SECONDS_PER_DAY * POWERS_OF_TEN[fraction_digits];
    out = print_date(out, floor_divide(ticks, per_day));
    *out = 'T';
    return print_time(out + 1, (ticks % per_day + per_day) % per_day, fraction_digits);
}
