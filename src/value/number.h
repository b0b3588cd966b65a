/* The syntax of numbers, with a decimal point or a decimal comma. */
#ifndef VALUE_NUMBER_H
#define VALUE_NUMBER_H

#include "value/convert.h"

/* Its value is its significant digits, as an integer, times ten to the `exponent`. */
typedef struct {
    const char *first_digit; /* The first significant one; marks may stand among the rest. */
    uint64_t digits;         /* All of them, if there are at most MAX_WORD_DIGITS. */
    int64_t digit_count;     /* Without leading and trailing zeros: 0 for zero. */
    int64_t exponent;
    int64_t scale; /* Decimal places as written, less the written exponent. */
    bool negative;
    bool integral;  /* Written with neither fraction nor exponent. */
    bool grouped;   /* Written with thousands separators. */
    bool code_like; /* 00420, +49 or 5., which only a declared type makes a number. */
} numeral;

typedef struct {
    numeral as[2];     /* By the spelling: with a point, with a comma. */
    unsigned fits;     /* NUMBER_SPELLINGS */
    bool differ;       /* Both fit, and give different values. */
    bool proves_comma; /* Only the comma fits, and the text is unlikely to be something else. */
} number_readings;

/* Reads trimmed text in each spelling that the options and the separator allow, whatever is ruled
 * out. False if none fits. */
bool number_read(rowmill_text text, const spelling *written, number_readings *out);

/* Reads text in the syntax of JSON. */
bool number_read_plain(rowmill_text text, numeral *out);

/* Which of NUMBER_SPELLINGS the options allow. */
unsigned number_spellings_allowed(const spelling *written);

/* Copies the first `count` significant digits. */
void numeral_copy_digits(const numeral *number, size_t count, char *out);

/* The value times ten to the `scale`; false unless that is an integer of at most 38 digits. */
bool numeral_to_scaled(const numeral *number, unsigned scale, __int128_t *out);

#endif
