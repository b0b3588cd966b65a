#include "value/float.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

enum {
    /* No double, and no point halfway between two doubles, has this many significant digits. */
    MAX_DECIDING_DIGITS = 770,
    PRINTED_CAPACITY = MAX_DECIDING_DIGITS + 32,
    MAX_EXACT_FLOAT32_POWER = 10
};

/* Prints the magnitude for strtod, without a decimal mark, which the locale could misread. If
 * digits are cut off, they are not all zeros, so a final 1 in their place rounds the same way. */
static const char *print_for_strtod(const numeral *number, char out[PRINTED_CAPACITY])
{
    size_t count = (size_t)MIN(number->digit_count, MAX_DECIDING_DIGITS);
    int64_t left_out = number->digit_count - (int64_t)count;
    out[0] = '0';
    numeral_copy_digits(number, count, out + 1);
    snprintf(out + 1 + count, PRINTED_CAPACITY - 1 - count, "%de%" PRId64, left_out > 0,
             number->exponent + left_out - 1);
    return out;
}

static double nearest_magnitude(const numeral *number)
{
    double value = 0;
    if (number->digit_count <= MAX_WORD_DIGITS &&
        (number->digits == 0 ||
         float_from_exact_operands(number->digits, number->exponent, &value) ||
         float_from_product(number->digits, number->exponent, &value) != FLOAT_UNDECIDED))
        return value;
    char printed[PRINTED_CAPACITY];
    return strtod(print_for_strtod(number, printed), NULL);
}

static bool is_in_range(const numeral *number, double magnitude)
{
    return isfinite(magnitude) && (magnitude != 0 || number->digit_count == 0);
}

bool numeral_to_float64(const numeral *number, double *out)
{
    double magnitude = nearest_magnitude(number);
    *out = number->negative ? -magnitude : magnitude;
    return is_in_range(number, magnitude);
}

bool numeral_to_float32(const numeral *number, float *out)
{
    float magnitude = 0;
    if (number->digit_count <= FLT_DIG + 1 && llabs(number->exponent) <= MAX_EXACT_FLOAT32_POWER) {
        float power = (float)FLOAT_POWERS[llabs(number->exponent)];
        float digits = (float)number->digits;
        magnitude = number->exponent < 0 ? digits / power : digits * power;
    } else {
        char printed[PRINTED_CAPACITY];
        magnitude = strtof(print_for_strtod(number, printed), NULL);
    }
    *out = number->negative ? -magnitude : magnitude;
    return is_in_range(number, magnitude);
}

/* Rounds a magnitude to `count` digits. The result points into `digits`. */
static numeral round_to_digits(double magnitude, int count, char *digits)
{
    char printed[PRINTED_CAPACITY];
    snprintf(printed, sizeof printed, "%.*e", count - 1, magnitude);
    numeral_copy_digits(&(numeral){.first_digit = printed}, (size_t)count, digits);
    numeral number;
    number_read_plain((rowmill_text){digits, (size_t)count}, &number);
    if (number.digit_count > 0)
        number.exponent += strtol(strrchr(printed, 'e') + 1, NULL, 10) - (count - 1);
    number.scale = -number.exponent;
    number.integral = number.code_like = false;
    return number;
}

COLD static bool prints_back(const numeral *number)
{
    double magnitude = nearest_magnitude(number);
    if (number->digit_count > MAX_DECIDING_DIGITS || !is_in_range(number, magnitude))
        return false;
    char own[MAX_DECIDING_DIGITS];
    char digits[MAX_DECIDING_DIGITS];
    size_t count = (size_t)number->digit_count;
    numeral_copy_digits(number, count, own);
    numeral printed = round_to_digits(magnitude, (int)count, digits);
    if (printed.exponent == number->exponent && memcmp(own, digits, count) == 0)
        return true;
    /* Doubles are denser just below a power of two, so the nearest digits may read back as a
     * different double. In that case the number's own digits are the only ones of their length that
     * read back. */
    return nearest_magnitude(&printed) != magnitude;
}

bool numeral_fits_float64(const numeral *number)
{
    int64_t whole_digits = number->digit_count + number->exponent;
    if (number->digit_count <= SAFE_DIGITS && llabs(whole_digits) <= -DBL_MIN_10_EXP - 1)
        return true;
    double nearest = 0;
    float_outcome outcome = number->digit_count <= MAX_WORD_DIGITS
                                ? float_from_product(number->digits, number->exponent, &nearest)
                                : FLOAT_UNDECIDED;
    return outcome == FLOAT_PRINTS_BACK || (outcome != FLOAT_LOSES_DIGITS && prints_back(number));
}

numeral numeral_from_float64(double value, char digits[ROUND_TRIP_DIGITS])
{
    double magnitude = fabs(value);
    int count = isnormal(magnitude) ? SAFE_DIGITS : 1;
    numeral number = round_to_digits(magnitude, count, digits);
    while (count < ROUND_TRIP_DIGITS && nearest_magnitude(&number) != magnitude)
        number = round_to_digits(magnitude, ++count, digits);
    number.negative = signbit(value) != 0;
    return number;
}
