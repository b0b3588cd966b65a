/* Exact conversions between text, typed values and the scalars that columns store. Nothing is
 * rounded unless it is converted to a float, and nothing depends on the locale. */
#ifndef VALUE_CONVERT_H
#define VALUE_CONVERT_H

#include "value/clean.h"
#include "value/print.h"
#include "value/spelling.h"
#include "value/type.h"

/* What a file's syntax says about a piece of text. These are bits, so that a column can collect the
 * kinds that it has seen. */
typedef enum {
    TEXT_PLAIN = 1,  /* The syntax says nothing, as in XML, CSV and logs. */
    TEXT_STRING = 2, /* A string. It is never a number or bool, but may be an ISO date or time. */
    TEXT_NUMBER = 4, /* A number whose JSON syntax has been checked. */
    TEXT_BOOL = 8,   /* "true" or "false" */
    TEXT_SOURCE = 16 /* The source text of a whole value or subtree, which is never converted. */
} text_kind;

typedef enum {
    READ_OK,
    READ_BLANK,     /* The text is null in a typed column: see value_is_blank. */
    READ_MISFIT,    /* The text is not a value of the type, or the type cannot hold it exactly. */
    READ_AMBIGUOUS, /* Two of the allowed spellings give different values. */
} read_result;

/* Reads text as any type but string. It accepts all text for which inference would choose that
 * type. It also accepts what a user who declares the type would expect, such as 00420 and +7 as
 * integers, and 1 and 0 as bools. */
read_result value_read(rowmill_text text, value_type type, const spelling *written, scalar *out);

/* Returns whether the text is null in a column of `type`, which is not string. That is so if it is
 * empty or only spaces, and under `clean` also if it is a word for a missing value. */
bool value_is_blank(rowmill_text text, value_type type, const spelling *written);

/* Returns what `clean` does to the text, if its column is not text. */
clean_change value_find_change(rowmill_text text, const spelling *written);

/* Returns whether the column's spelling applies when this kind of text is read as `type`. A JSON
 * number always has a decimal point, whatever the spelling, but as a date or timestamp it may
 * follow a format such as %s. */
static inline bool follows_spelling(text_kind kind, value_type type)
{
    return kind != TEXT_NUMBER || type.id == TYPE_DATE || type.id == TYPE_TIMESTAMP;
}

/* Reads "true" or "false", ignoring case. */
bool value_read_bool(rowmill_text text, bool *out);

/* Reads inf, infinity or nan, ignoring case, with or without a sign. The text is not empty. */
bool value_read_non_finite(rowmill_text text, double *out);

/* Returns advice for the message about a failed read, such as "try null_values or on_error". */
const char *value_read_advice(read_result result, rowmill_text text, value_type type,
                              const spelling *written);

/* Converts a value that is neither null nor text to any type but string. Returns false if the
 * result would not be exact. There are two allowances: a float with a fraction is taken to mean its
 * shortest decimal form, and a float64 may be rounded to a float32. */
bool value_cast(const rowmill_value *value, value_type type, scalar *out);

static inline __int128_t value_decimal_digits(const rowmill_value *value)
{
    return (__int128_t)((__uint128_t)value->as.decimal.high << 64 | value->as.decimal.low);
}

/* Converts a stored scalar of any type but string to a value. rowmill_value has no kind for a time
 * of day, so that is printed into `spare` and returned as text. */
rowmill_value value_from_scalar(value_type type, const scalar *stored, char spare[PRINT_CAPACITY]);

/* Returns whether the members of a value that came from a caller are within their ranges. */
bool value_is_valid(const rowmill_value *value);

#endif
