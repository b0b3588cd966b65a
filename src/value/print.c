#include "value/print.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "value/calendar.h"
#include "value/convert.h"
#include "value/datetime.h"
#include "value/float.h"

static const char DIGIT_PAIRS[] = "0001020304050607080910111213141516171819"
                                  "2021222324252627282930313233343536373839"
                                  "4041424344454647484950515253545556575859"
                                  "6061626364656667686970717273747576777879"
                                  "8081828384858687888990919293949596979899";

/* 1233 / 4096 is log10(2), so the count of bits gives the count of digits or one less. */
static inline int count_digits(uint64_t value)
{
    int estimate = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;
    return estimate + ((value | 1) >= INTEGER_POWERS[estimate]);
}

/* Writes exactly `count` digits, with zeros in front if the value has fewer. */
static inline char *print_digits(char *out, uint64_t value, int count)
{
    int left = count;
    for (; left >= 2; left -= 2, value /= 100)
        memcpy(out + left - 2, DIGIT_PAIRS + value % 100 * 2, 2);
    if (left == 1)
        *out = (char)('0' + value);
    return out + count;
}

static inline char *print_padded(char *out, uint64_t value, int min_count)
{
    int count = count_digits(value);
    return print_digits(out, value, MAX(count, min_count));
}

static inline char *print_sign(char *out, bool is_negative)
{
    *out = '-';
    return out + is_negative;
}

char *print_unsigned(char *out, uint64_t value)
{
    return print_digits(out, value, count_digits(value));
}

char *print_signed(char *out, int64_t value)
{
    return print_unsigned(print_sign(out, value < 0),
                          value < 0 ? -(uint64_t)value : (uint64_t)value);
}

char *print_decimal(char *out, __int128_t digits, int scale)
{
    const uint64_t word_limit = INTEGER_POWERS[MAX_WORD_DIGITS];
    __uint128_t magnitude = wide_magnitude(digits);
    out = print_sign(out, digits < 0);
    if (magnitude < word_limit) {
        out = print_padded(out, (uint64_t)magnitude, scale + 1);
    } else {
        out = print_padded(out, (uint64_t)(magnitude / word_limit), scale + 1 - MAX_WORD_DIGITS);
        out = print_digits(out, (uint64_t)(magnitude % word_limit), MAX_WORD_DIGITS);
    }
    if (scale == 0)
        return out;
    memmove(out - scale + 1, out - scale, (size_t)scale);
    out[-scale] = '.';
    return out + 1;
}

/* The number digits * 10^exponent. */
typedef struct {
    uint64_t digits;
    int exponent;
} decimal_float;

/* A float is printed with the fewest digits that read back. Any decimal of `min_digits` survives a
 * normal float, so a search for them can start there, and it ends by `max_digits`. */
typedef struct {
    bool is_single;
    int min_digits;
    int max_digits;
} float_format;

static const float_format FLOAT64 = {false, DBL_DIG, DBL_DECIMAL_DIG};
static const float_format FLOAT32 = {true, FLT_DIG, FLT_DECIMAL_DIG};

typedef enum { READS_BACK, READS_OTHERWISE, READING_UNDECIDED } round_trip;

static round_trip check_round_trip(decimal_float number, double magnitude, float_format format)
{
    double nearest = 0;
    if (!float_from_exact_operands(number.digits, number.exponent, &nearest) &&
        float_from_product(number.digits, number.exponent, &nearest) == FLOAT_UNDECIDED)
        return READING_UNDECIDED;
    if (!format.is_single)
        return nearest == magnitude ? READS_BACK : READS_OTHERWISE;
    /* Rounding twice can only go wrong if the double lies halfway between two floats. */
    if ((float)(nearest * (1 - DBL_EPSILON)) != (float)(nearest * (1 + DBL_EPSILON)))
        return READING_UNDECIDED;
    return (float)nearest == magnitude ? READS_BACK : READS_OTHERWISE;
}

/* Scales a positive number to 17 or 18 whole digits, in fixed point with 64 bits of fraction, and
 * rounds that to more and more digits until they read back. Returns false if the table lacks the
 * power of ten, or if a rounding is too close to call with a truncated power. */
static bool find_digits_quickly(double magnitude, float_format format, decimal_float *number)
{
    enum { MAX_ERROR = 4 }; /* In the last place of `scaled`. */
    int binary_exponent = 0;
    __uint128_t mantissa = (uint64_t)(frexp(magnitude, &binary_exponent) * 0x1p64);
    /* 78913 / 2^18 is log10(2), and 217706 / 2^16 is log2(10). */
    int scale = 16 - ((binary_exponent - 1) * 78913 >> 18);
    if (scale < FIRST_BINARY_POWER || scale >= FIRST_BINARY_POWER + BINARY_POWER_COUNT)
        return false;
    binary_power power = BINARY_POWERS[scale - FIRST_BINARY_POWER];
    __uint128_t product = mantissa * power.high + (mantissa * power.low >> 64);
    __uint128_t scaled = product >> (63 - binary_exponent - (217706 * scale >> 16));
    uint64_t whole = (uint64_t)(scaled >> 64);
    int whole_digits = 17 + (whole >= INTEGER_POWERS[17]);

    for (int count = format.min_digits; count <= format.max_digits; count++) {
        uint64_t unit = INTEGER_POWERS[whole_digits - count];
        __uint128_t dropped = (__uint128_t)(whole % unit) << 64 | (uint64_t)scaled;
        __uint128_t half = (__uint128_t)unit << 63;
        if (dropped <= half && dropped + MAX_ERROR >= half)
            return false;
        *number = (decimal_float){whole / unit + (dropped > half), whole_digits - count - scale};
        round_trip outcome = check_round_trip(*number, magnitude, format);
        if (outcome != READS_OTHERWISE)
            return outcome == READS_BACK;
    }
    return false;
}

/* The C library prints and reads the same decimal mark, whichever the locale has. */
COLD static decimal_float find_digits_slowly(double magnitude, float_format format)
{
    char text[PRINT_CAPACITY];
    int count = isnormal(magnitude) ? format.min_digits : 1;
    for (;; count++) {
        (void)snprintf(text, sizeof text, "%.*e", count - 1, magnitude);
        double read_back = format.is_single ? strtof(text, NULL) : strtod(text, NULL);
        if (read_back == magnitude || count == format.max_digits)
            break;
    }
    const char *letter = strrchr(text, 'e');
    decimal_float number = {0, (int)strtol(letter + 1, NULL, 10) - (count - 1)};
    for (const char *at = text; at < letter; at++)
        if (is_digit(*at))
            number.digits = number.digits * 10 + (uint64_t)(*at - '0');
    return number;
}

/* The fewest digits that read back as a finite number that is not negative. */
static decimal_float find_digits(double magnitude, float_format format)
{
    decimal_float number = {0};
    if (magnitude == 0)
        return number;
    if (!find_digits_quickly(magnitude, format, &number))
        number = find_digits_slowly(magnitude, format);
    for (; number.digits % 10 == 0; number.digits /= 10)
        number.exponent++;
    return number;
}

/* Uses an exponent below 0.0001, and where there would be more than `max_whole_digits`. */
static char *print_decimal_float(char *out, decimal_float number, int max_whole_digits)
{
    int count = count_digits(number.digits);
    int whole_digits = count + number.exponent;
    if (whole_digits < -3 || whole_digits > max_whole_digits) {
        out = print_decimal(out, number.digits, count - 1);
        out = stpcpy(out, whole_digits > 0 ? "e+" : "e-");
        return print_padded(out, (uint64_t)abs(whole_digits - 1), 2);
    }
    int scale = MAX(-number.exponent, 1);
    return print_decimal(out, number.digits * wide_power((unsigned)(number.exponent + scale)),
                         scale);
}

/* Most doubles in files were short decimals. An integer below 2^53 divided by an exact power of ten
 * rounds just as parsing those digits does, so equality proves that they read back. Returns NULL
 * for any other number. */
static char *print_short_float64(char *out, double magnitude)
{
    enum { MAX_SCALE = 9 };
    for (int scale = 1; scale <= MAX_SCALE; scale++) {
        double scaled = magnitude * FLOAT_POWERS[scale];
        if (scaled >= FLOAT_POWERS[SAFE_DIGITS])
            break;
        int64_t digits = (int64_t)(scaled + 0.5); /* NOLINT(bugprone-incorrect-roundings) */
        if ((double)digits / FLOAT_POWERS[scale] == magnitude)
            return print_decimal(out, digits, scale);
    }
    return NULL;
}

static char *print_float(char *out, double value, float_format format)
{
    if (!isfinite(value))
        return stpcpy(out, isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
    out = print_sign(out, signbit(value) != 0);
    char *end = format.is_single ? NULL : print_short_float64(out, fabs(value));
    if (end != NULL)
        return end;
    decimal_float number = find_digits(fabs(value), format);
    return print_decimal_float(out, number, MAX(count_digits(number.digits), format.min_digits));
}

char *print_float64(char *out, double value)
{
    return print_float(out, value, FLOAT64);
}

char *print_float32(char *out, float value)
{
    return print_float(out, value, FLOAT32);
}

static inline char *print_field(char *out, char separator, int64_t value, int count)
{
    *out = separator;
    return print_digits(out + 1, (uint64_t)value, count);
}

/* Counted from 1 March of the year 0, leap days fall at the end of each year, of each four years
 * and of each era of 400, and the months from March on repeat their lengths every 153 days. */
char *print_date(char *out, int64_t days)
{
    int64_t in_era = 0;
    int64_t era = divide_down(days + DAYS_BEFORE_1970, 146097, &in_era);
    int64_t century = (4 * in_era + 3) / 146097;
    int64_t in_century = in_era - century * 36524;
    int64_t years = (4 * in_century + 3) / 1461;
    int64_t in_year = in_century - years * 1461 / 4;
    int64_t from_march = (5 * in_year + 2) / 153;
    int64_t year = era * 400 + century * 100 + years + (from_march >= 10);
    out = print_padded(print_sign(out, year < 0), (uint64_t)llabs(year), 4);
    out = print_field(out, '-', (from_march + 2) % 12 + 1, 2);
    return print_field(out, '-', in_year - (153 * from_march + 2) / 5 + 1, 2);
}

char *print_time(char *out, int64_t ticks, int fraction_digits)
{
    int64_t fraction = 0;
    int64_t seconds = divide_down(ticks, (int64_t)INTEGER_POWERS[fraction_digits], &fraction);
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
    int64_t ticks_per_day = SECONDS_PER_DAY * (int64_t)INTEGER_POWERS[fraction_digits];
    int64_t in_day = 0;
    out = print_date(out, divide_down(ticks, ticks_per_day, &in_day));
    *out = 'T';
    return print_time(out + 1, in_day, fraction_digits);
}

/* A float that becomes a string is spelled as Python's repr spells it. */
static char *print_float_value(char *out, double value)
{
    enum { MAX_WHOLE_DIGITS = 16 };
    if (!isfinite(value))
        return stpcpy(out, isnan(value) ? "NaN" : value < 0 ? "-inf" : "inf");
    out = print_sign(out, signbit(value) != 0);
    return print_decimal_float(out, find_digits(fabs(value), FLOAT64), MAX_WHOLE_DIGITS);
}

static char *print_datetime_value(char *out, datetime when)
{
    int64_t clock = 0;
    out = print_date(out, divide_down(when.seconds, SECONDS_PER_DAY, &clock));
    if (!when.has_clock)
        return out;
    *out = 'T';
    out = print_time(out + 1, clock * NANOSECONDS_PER_SECOND + when.nanoseconds, 9);
    while (when.nanoseconds != 0 && out[-1] == '0')
        out--;
    return stpcpy(out, when.zoned ? "Z" : "");
}

static char *print_value(char *out, const rowmill_value *value)
{
    switch (value->kind) {
    case ROWMILL_BOOL:
        return stpcpy(out, value->as.boolean ? "true" : "false");
    case ROWMILL_INT64:
        return print_signed(out, value->as.int64);
    case ROWMILL_FLOAT64:
        return print_float_value(out, value->as.float64);
    case ROWMILL_DECIMAL:
        return print_decimal(out, value_decimal_digits(value), value->as.decimal.scale);
    default:
        return print_datetime_value(out, datetime_from_value(value));
    }
}

rowmill_text value_print(const rowmill_value *value, char out[PRINT_CAPACITY])
{
    if (value->kind == ROWMILL_TEXT)
        return value->as.text;
    char *end = print_value(out, value);
    *end = '\0';
    return text_between(out, end);
}
