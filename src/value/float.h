/* Decimal numbers to the nearest floats, and back. */
#ifndef VALUE_FLOAT_H
#define VALUE_FLOAT_H

#include "value/digits.h"
#include "value/number.h"

/* Any number of so many digits comes back from its double, unless that is subnormal. */
enum { SAFE_DIGITS = 15, ROUND_TRIP_DIGITS = 17 };

enum { FIRST_BINARY_POWER = -128, BINARY_POWER_COUNT = 256 };

/* The leading 128 bits of a power of ten, rounded down. */
typedef struct {
    uint64_t high;
    uint64_t low;
} binary_power;

extern const binary_power BINARY_POWERS[BINARY_POWER_COUNT];

typedef enum {
    FLOAT_UNDECIDED,   /* There is no result. */
    FLOAT_NEAREST,     /* The result is the nearest double. */
    FLOAT_PRINTS_BACK, /* It also gives the same digits when printed to as many. */
    FLOAT_LOSES_DIGITS /* It gives other digits, however it is printed. */
} float_outcome;

/* Clinger's path: if both operands are doubles, one operation rounds correctly. */
HOT_INLINE bool float_from_exact_operands(uint64_t digits, int64_t exponent, double *out)
{
    if (digits > MAX_EXACT_INTEGER || exponent < -MAX_EXACT_POWER || exponent > MAX_EXACT_POWER)
        return false;
    double value = (double)(int64_t)digits;
    *out = exponent <= 0 ? value / FLOAT_POWERS[-exponent] : value * FLOAT_POWERS[exponent];
    return true;
}

/* The method of Eisel and Lemire, for digits that are not 0. The product with a truncated power is
 * less than 2 too small, which decides the rounding unless it lands that near a half. The bits that
 * are rounded off are the double's error, and it prints back if they are under half a digit. */
HOT_INLINE float_outcome float_from_product(uint64_t digits, int64_t exponent, double *out)
{
    if ((uint64_t)(exponent - FIRST_BINARY_POWER) >= BINARY_POWER_COUNT)
        return FLOAT_UNDECIDED;
    binary_power power = BINARY_POWERS[exponent - FIRST_BINARY_POWER];
    int zeros = __builtin_clzll(digits);
    __uint128_t factor = digits << zeros;
    __uint128_t product = factor * power.high + (factor * power.low >> 64);

    /* Of 127 or 128 bits, 53 are kept. The next 64 are a fraction of the last that is kept. */
    int extra = (int)(product >> 127);
    uint64_t mantissa = (uint64_t)(product >> 64) >> (10 + extra);
    uint64_t fraction = (uint64_t)(product >> 10 >> extra);
    const uint64_t half = (uint64_t)1 << 63;
    if (UNLIKELY(fraction - (half - 1) <= 1))
        return FLOAT_UNDECIDED;
    uint64_t rounds_up = fraction >> 63;

    /* 217706 / 65536 is log2(10). The top bit of the mantissa adds the last 1 to the exponent. */
    int64_t biased = (217706 * exponent >> 16) + extra - zeros + 1085;
    uint64_t bits = ((uint64_t)biased << 52) + mantissa + rounds_up;
    memcpy(out, &bits, sizeof bits);

    /* Where a digit is worth more than the last bit, any error is under half of it. */
    if (zeros > 11 + extra)
        return FLOAT_PRINTS_BACK;
    uint64_t error = (fraction ^ -rounds_up) + rounds_up;
    uint64_t half_digit = power.high >> (11 + extra - zeros);
    if (error + 2 < half_digit)
        return FLOAT_PRINTS_BACK;
    /* The shortest form of a power of two need not be the nearest. */
    return error > half_digit + 2 && bits << 12 != 0 ? FLOAT_LOSES_DIGITS : FLOAT_NEAREST;
}

/* The nearest; false if that is infinite, or zero for a number that is not. */
bool numeral_to_float64(const numeral *number, double *out);
bool numeral_to_float32(const numeral *number, float *out);

/* Whether the nearest double gives the number back, in shortest form or at as many digits. */
bool numeral_fits_float64(const numeral *number);

/* The fewest digits that read back as a finite value. They are kept in `digits`. */
numeral numeral_from_float64(double value, char digits[ROUND_TRIP_DIGITS]);

#endif
