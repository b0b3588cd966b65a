/* Parsing numbers, with a decimal point or a decimal comma. */
#ifndef VALUE_NUMBER_H
#define VALUE_NUMBER_H

#include "value/spelling.h"
#include "value/type.h"

/* A number as it was written. Its value is its significant digits, read as an integer, times ten to
 * the power `exponent`. */
typedef struct {
    const char *first_digit; /* Points at the first significant digit. Separators may follow it. */
    uint64_t digits;         /* The significant digits, if there are at most MAX_WORD_DIGITS. */
    int64_t digit_count;     /* Leading and trailing zeros do not count, so this is 0 for zero. */
    int64_t exponent;
    int64_t scale; /* The decimal places that were written, minus the written exponent. */
    bool negative;
    bool integral; /* It has neither a fraction nor an exponent. */
    bool grouped;  /* It has thousands separators. */
    bool spaced;   /* They are neither points nor commas, so they can mean nothing else. */
    /* It looks like a code (00420, +49, 5.), so it is never inferred as a number. */
    bool code_like;
    bool may_be_code;  /* It is two or more digits, an E and digits, as in 46090E103. */
    bool proves_float; /* It has decimal places or a signed exponent, which no such code has. */
} numeral;

/* The possible meanings of one text. */
typedef struct {
    numeral as[2]; /* The value with a decimal point, and the value with a decimal comma. */
    unsigned fits; /* Which of NUMBER_SPELLINGS fit. */
    bool differ;   /* Both spellings fit, and give different values. */
    /* Only the comma fits, and the text is unlikely to be anything but a number. */
    bool proves_comma;
    bool is_cleaned; /* It is a number only under `clean`. */
    uint8_t unit;    /* See clean.h. */
} number_readings;

/* Reads trimmed text in each spelling that the options and the file's separator allow, ignoring
 * written->ruled_out. Returns false if none fits. */
bool number_read(rowmill_text text, const spelling *written, number_readings *out);

/* Reads a number with a decimal point and no thousands separators, as in JSON. */
bool number_read_plain(rowmill_text text, numeral *out);

/* Returns those of NUMBER_SPELLINGS that the options allow. */
unsigned number_spellings_allowed(const spelling *written);

/* Copies the first `count` significant digits. */
void numeral_copy_digits(const numeral *number, size_t count, char *out);

/* Computes the value times ten to the power `scale`. Returns false unless that is an integer of at
 * most 38 digits. */
bool numeral_to_scaled(const numeral *number, unsigned scale, __int128_t *out);

#endif
