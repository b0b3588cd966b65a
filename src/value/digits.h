/* Powers of ten, and arithmetic on all eight bytes of a word at once (SWAR). The first byte of the
 * text is the lowest byte of the word. */
#ifndef VALUE_DIGITS_H
#define VALUE_DIGITS_H

#include <stdbool.h>

#include "base/compiler.h"

enum {
    MAX_WORD_DIGITS = 19, /* Any number with this many digits fits in a uint64_t. */
    MAX_EXACT_POWER = 22  /* This is the last power of ten that a double holds exactly. */
};

/* A double holds every integer up to this one exactly. */
#define MAX_EXACT_INTEGER ((uint64_t)1 << 53)

static const uint64_t INTEGER_POWERS[MAX_WORD_DIGITS + 1] = {
    (uint64_t)1e0,  (uint64_t)1e1,  (uint64_t)1e2,  (uint64_t)1e3,  (uint64_t)1e4,
    (uint64_t)1e5,  (uint64_t)1e6,  (uint64_t)1e7,  (uint64_t)1e8,  (uint64_t)1e9,
    (uint64_t)1e10, (uint64_t)1e11, (uint64_t)1e12, (uint64_t)1e13, (uint64_t)1e14,
    (uint64_t)1e15, (uint64_t)1e16, (uint64_t)1e17, (uint64_t)1e18, (uint64_t)1e19};

static const double FLOAT_POWERS[MAX_EXACT_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* Returns ten to the power `exponent`, which must be at most 38. */
static inline __int128_t wide_power(unsigned exponent)
{
    unsigned half = exponent / 2;
    return (__int128_t)INTEGER_POWERS[half] * INTEGER_POWERS[exponent - half];
}

static inline __uint128_t wide_magnitude(__int128_t value)
{
    return value < 0 ? -(__uint128_t)value : (__uint128_t)value;
}

#define EACH_BYTE(byte) ((uint64_t)0x0101010101010101 * (byte))

/* Loads eight bytes of text so that each digit becomes its value, and every other byte becomes a
 * value above 9. */
HOT_INLINE uint64_t load_digits(const char *text)
{
    return load_word(text) ^ EACH_BYTE('0');
}

/* Sets the top bit of each byte that is above its limit, by adding 127 minus the limit. A carry can
 * mark a byte wrongly, but only after an earlier byte that is marked rightly. */
HOT_INLINE uint64_t bytes_above(uint64_t word, uint64_t limits)
{
    return ((word + (EACH_BYTE(0x7F) - limits)) | word) & EACH_BYTE(0x80);
}

HOT_INLINE uint64_t non_digits(uint64_t digits)
{
    return bytes_above(digits, EACH_BYTE(9));
}

/* Keeps the first `count` bytes, from 1 to 8, and shifts them up so that zeros come before them. */
HOT_INLINE uint64_t first_digits(uint64_t digits, size_t count)
{
    return digits << (-(count * 8) & 63);
}

/* Turns each byte into the two-digit number that starts at that byte. */
HOT_INLINE uint64_t digit_pairs(uint64_t digits)
{
    return digits * 10 + (digits >> 8);
}

HOT_INLINE unsigned byte_at(uint64_t word, unsigned index)
{
    return (uint8_t)(word >> (8 * index));
}

/* Returns the number that eight digits form. Each multiplication combines neighbouring groups:
 * digits into pairs, pairs into fours, and fours into all eight. */
HOT_INLINE uint64_t eight_digits(uint64_t digits)
{
    uint64_t pairs = (digits * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
    uint64_t fours = (pairs * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
    return fours * (1 + ((uint64_t)10000 << 32)) >> 32;
}

/* Does the same for four digits. It is cheaper, because its constants fit in immediate operands. */
HOT_INLINE uint32_t four_digits(uint32_t digits)
{
    uint32_t pairs = (digits * (1 + (10 << 8)) >> 8) & 0x00FF00FF;
    return pairs * (1 + (100 << 16)) >> 16;
}

#endif
