/* What the option `clean` knows of the way people write values in a spreadsheet: the words for a
 * missing value or a truth value, and the signs around an amount. All texts here are trimmed.
 *
 * Nothing here decides what a column is. These spellings are only more ways for a value to fit a
 * type, so a column that has any other text stays text, and keeps all of them as they are. */
#ifndef VALUE_CLEAN_H
#define VALUE_CLEAN_H

#include "rowmill/common.h"

/* What `clean` does to a value, if its column does not end up as text. */
typedef enum {
    CLEANED_MISSING,  /* It becomes null. */
    CLEANED_NAN,      /* It is NaN in a column of floats, and null in any other. */
    CLEANED_SPELLING, /* It is a number or bool in a spelling that only `clean` reads. */
    NOT_CLEANED
} clean_change;

enum { CLEAN_CHANGES = NOT_CLEANED };

/* The values of a column must agree on their unit, if they have one. It is the percent sign, a
 * currency, or the pair to which a letter belongs, so that T and N are no bools. Currencies are
 * numbered from FIRST_CURRENCY. */
enum { NO_UNIT, UNIT_Y_N, UNIT_T_F, UNIT_PERCENT, FIRST_CURRENCY };

/* Returns CLEANED_MISSING for text such as NA, CLEANED_NAN for NaN, and otherwise NOT_CLEANED. */
clean_change clean_find_missing(rowmill_text text);

typedef struct {
    bool truth;
    uint8_t unit;
    /* A column of only this word may be something else, as F is for sex and NO for a country. */
    bool may_be_code;
} bool_word;

/* Reads yes, no, y, n, t or f, ignoring case. */
bool clean_read_bool(rowmill_text text, bool_word *out);

/* A number, and what the text around it says. */
typedef struct {
    rowmill_text digits; /* From its first digit or its decimal mark to its last digit. */
    bool negative;
    uint8_t unit;
} amount;

/* Takes apart text such as $1,234.50, (12.50), 12.50- or 12.5%. The digits are not checked. */
bool clean_split_amount(rowmill_text text, amount *out);

/* Returns whether those who write this currency would not mean decimals by the comma of 1,234. */
bool currency_groups_with_comma(uint8_t unit);

/* Returns whether the text labels a row of totals, as "Grand total:" does. */
bool clean_is_totals_label(rowmill_text text);

/* Returns whether the text looks like a unit of measurement, such as kg, m/s or [ppm]. */
bool clean_is_measuring_unit(rowmill_text text);

#endif
