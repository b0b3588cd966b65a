/* Converting decimal numbers to the nearest floats, and back.
 *
 * Three methods are tried in turn: one exact floating-point operation, a 128-bit product, and
 * finally strtod. Type inference also needs to know whether a double "prints back", which means
 * that printing it gives the digits that were read. A column becomes float64 only if all its values
 * do. */
#ifndef VALUE_FLOAT_H
#define VALUE_FLOAT_H

#include "value/binary_powers.h"
#include "value/digits.h"
#include "value/number.h"

/* A number with up to SAFE_DIGITS digits always prints back, unless its double is subnormal.
 * ROUND_TRIP_DIGITS are enough to identify any double. */
enum { SAFE_DIGITS = 15, ROUND_TRIP_DIGITS = 17 };

typedef enum {
    FLOAT_UNDECIDED,   /* This method cannot give a result. */
    FLOAT_NEAREST,     /* The result is the nearest double. */
    FLOAT_PRINTS_BACK, /* It is the nearest, and gives the same digits when printed to that many. */
    FLOAT_LOSES_DIGITS /* It is the nearest, but gives other digits however it is printed. */
} float_outcome;

/* Clinger's fast path: if the digits and the power of ten are both exact doubles, a single
 * multiplication or division rounds correctly. */
HOT_INLINE bool float_from_exact_operands(uint64_t digits, int64_t exponent, double *out)
{
    if (digits > MAX_EXACT_INTEGER || exponent < -MAX_EXACT_POWER || exponent > MAX_EXACT_POWER)
        return false;
    double value = (double)(int64_t)digits;
    *out = exponent <= 0 ? value / FLOAT_POWERS[-exponent] : value * FLOAT_POWERS[exponent];
    return true;
}

/* The method of Eisel and Lemire. `digits` must not be 0. The power is truncated, so the product is
 * too small by less than 2 in its last place. That is enough to decide the rounding, unless the
 * product is that close to halfway. The bits that are rounded off are the double's error, and the
 * double prints back if they come to less than half of the last decimal digit. */
HOT_INLINE float_outcome float_from_product(uint64_t digits, int64_t exponent, double *out)
{
    if ((uint64_t)(exponent - FIRST_BINARY_POWER) >= BINARY_POWER_COUNT)
        return FLOAT_UNDECIDED;
    binary_power power = BINARY_POWERS[exponent - FIRST_BINARY_POWER];
    int zeros = __builtin_clzll(digits);
    __uint128_t factor = digits << zeros;
    __uint128_t product = factor * power.high + (factor * power.low >> 64);

    /* The product has 127 or 128 bits, of which 53 are kept. The next 64 are the fraction that is
     * rounded off. */
    int extra = (int)(product >> 127);
    uint64_t mantissa = (uint64_t)(product >> 64) >> (10 + extra);
    uint64_t fraction = (uint64_t)(product >> 10 >> extra);
    const uint64_t half = (uint64_t)1 << 63;
    if (UNLIKELY(fraction - (half - 1) <= 1))
        return FLOAT_UNDECIDED;
    uint64_t rounds_up = fraction >> 63;

    /* 217706 / 65536 approximates log2(10). The exponent is one too small, because adding the
     * mantissa carries its top bit into it. */
    int64_t biased = (217706 * exponent >> 16) + extra - zeros + 1085;
    uint64_t bits = ((uint64_t)biased << 52) + mantissa + rounds_up;
    memcpy(out, &bits, sizeof bits);

    /* If the last decimal digit is worth more than the last bit, the error is always under half of
     * that digit. */
    if (zeros > 11 + extra)
        return FLOAT_PRINTS_BACK;
    uint64_t error = (fraction ^ -rounds_up) + rounds_up;
    uint64_t half_digit = power.high >> (11 + extra - zeros);
    if (error + 2 < half_digit)
        return FLOAT_PRINTS_BACK;
    /* A power of two is left open, because its shortest form need not be the nearest one. */
    return error > half_digit + 2 && bits << 12 != 0 ? FLOAT_LOSES_DIGITS : FLOAT_NEAREST;
}

/* These compute the nearest float. They return false if it overflows to infinity, or if a nonzero
 * number underflows to zero. */
bool numeral_to_float64(const numeral *number, double *out);
bool numeral_to_float32(const numeral *number, float *out);

/* Returns whether the nearest double gives the number back, when it is printed either in its
 * shortest form or to the same number of digits. */
bool numeral_fits_float64(const numeral *number);

/* Returns the number with the fewest digits that reads back as `value`, which must be finite. The
 * result points into `digits`. */
numeral numeral_from_float64(double value, char digits[ROUND_TRIP_DIGITS]);

#endif
