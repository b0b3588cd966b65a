/* Helpers for the tests of values, and seeded random text that is a valid value or nearly one. */
#ifndef TESTS_VALUE_SAMPLES_H
#define TESTS_VALUE_SAMPLES_H

#include <stdio.h>
#include <stdlib.h>

#include "support.h"
#include "value/infer.h"

enum { SAMPLE_CAPACITY = 96 };

typedef struct {
    uint64_t state;
} dice;

static inline uint64_t roll_bits(dice *seed)
{
    seed->state += 0x9E3779B97F4A7C15;
    __uint128_t product = (__uint128_t)seed->state * (seed->state ^ 0xD6E8FEB86659FD93);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline unsigned roll(dice *seed, size_t sides)
{
    return (unsigned)(roll_bits(seed) % sides);
}

#define PICK(seed, array) ((array)[roll(seed, COUNT_OF(array))])

/* Returns any finite double, but usually one of an everyday size. */
static inline double roll_double(dice *seed)
{
    uint64_t exponent = roll(seed, 4) == 0 ? roll(seed, 2047) : 1023 - 30 + roll(seed, 90);
    uint64_t mantissa = roll(seed, 16) == 0 ? 0 : roll_bits(seed) >> 12;
    uint64_t bits = (uint64_t)roll(seed, 2) << 63 | exponent << 52 | mantissa;
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A shape is a template for random text. In it, N is a run of digits, # is a digit, ~ is a minus or
 * nothing, Y is a year, D is a number up to 31, M is one up to 12, H is an hour, S is a number up
 * to 59, and F is a double printed to 17 digits. */
static inline void spell_shape(dice *seed, const char *shape, char out[SAMPLE_CAPACITY])
{
    static const unsigned RUNS[] = {1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 15, 16, 17, 19, 22};
    static const unsigned YEARS[] = {1, 1677, 1678, 1900, 1969, 2000, 2023, 2024, 2261, 2262, 9999};
    for (; *shape != '\0'; shape++) {
        if (*shape == 'N' || *shape == '#') {
            for (unsigned count = *shape == 'N' ? PICK(seed, RUNS) : 1; count > 0; count--)
                *out++ = (char)('0' + roll(seed, 10));
        } else if (*shape == 'Y') {
            out += sprintf(out, "%04u", PICK(seed, YEARS));
        } else if (*shape == 'D' || *shape == 'M') {
            out += sprintf(out, "%02u", 1 + roll(seed, *shape == 'D' ? 31 : 12));
        } else if (*shape == 'H' || *shape == 'S') {
            out += sprintf(out, "%02u", roll(seed, *shape == 'H' ? 24 : 60));
        } else if (*shape == 'F') {
            out += sprintf(out, "%.17g", roll_double(seed));
        } else if (*shape != '~') {
            *out++ = *shape;
        } else if (roll(seed, 3) == 0) {
            *out++ = '-';
        }
    }
    *out = '\0';
}

/* The shapes in one row of this table are likely to occur together in a column. */
static const char *const SHAPES[][4] = {
    {"~N", "~N", "~#", "~##"},
    {"~N.N", "~N", "~#.##", "~.N"},
    {"~N,N", "~N", "~#,##", "#.###,#"},
    {"#,###", "#.###", "~##", "#.#"},
    {"#,###", "#,###,###", "#.###.###", "#,#"},
    {"F", "~#.Ne~#", "~#e~##", "~N"},
    {"F", "F", "F", "0.N"},
    {"true", "false", "tRUE", "fALsE"},
    {"Y-M-D", "Y-M-D", "Y-M-D", "YMD"},
    {"D/M/Y", "M/D/Y", "M/M/Y", "Y-M-D"},
    {"Y-M-D H:S:S", "Y-M-DTH:S:S.###", "Y-M-DTH:S:S.######", "Y-M-D"},
    {"Y-M-DTH:S:S", "Y-M-D H:S:S.N", "D.M.Y H:S", "Y-M-D"},
    {"Y-M-DTH:S:SZ", "Y-M-DTH:S:S.###Z", "Y-M-D H:S:S+M:S", "Y-M-DTH:S:S.#-H:S"},
};

/* With a chance of one in `rarity`, a byte is changed or the text is cut short. */
static inline rowmill_text roll_sample(dice *seed, const char *const shapes[4], unsigned rarity,
                                       char out[SAMPLE_CAPACITY])
{
    static const char STRAYS[] = "0123456789-+.,:/ eETZ\x10\x1e\x7f\x80\xb0\xff";
    spell_shape(seed, shapes[roll(seed, 4)], out);
    if (roll(seed, rarity) == 0)
        out[roll(seed, strlen(out))] = PICK(seed, STRAYS);
    return text_of(out);
}

static inline spelling roll_spelling(dice *seed)
{
    static const spelling OPTIONS[] = {{.decimal_mark = ','},       {.decimal_mark = '.'},
                                       {.thousands = "."},          {.thousands = " "},
                                       {.date_format = "%d/%m/%Y"}, {.date_format = "%Y%m%d"},
                                       {.date_format = "%Y-%d-%m"}};
    spelling written = roll(seed, 4) == 0 ? PICK(seed, OPTIONS) : (spelling){0};
    written.separator = (field_separator) "\t,;"[roll(seed, 3)];
    return written;
}

static inline spelling narrowed(const evidence *seen, spelling written)
{
    evidence_narrow_spelling(seen, &written);
    return written;
}

static inline value_type type_named(const char *name)
{
    value_type type = {0};
    assert_true(type_from_name(text_of(name), &type));
    return type;
}

/* Appends a stored value as text. */
static inline void append_scalar(byte_buffer *out, value_type type, const scalar *stored)
{
    char spare[PRINT_CAPACITY];
    char printed[PRINT_CAPACITY];
    rowmill_value value = value_from_scalar(type, stored, spare);
    rowmill_text text = value_print(&value, printed);
    assert_true(buffer_append(out, text.data, text.size));
}

#endif
