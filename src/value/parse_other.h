/* The second fast path, for the values that parse_fast.h leaves out: the other declared types,
 * dates in a format, thousands separators and the spellings of `clean`. The same rules hold. It
 * accepts only text that would leave the column's evidence unchanged, and gives the same result as
 * value_read. It may read up to 32 bytes past the end of a text.
 *
 * A value is parsed as a *wide* one of eight bytes, and then narrowed to the column's type:
 *
 *   parse_fast.h, an amount or a date layout -> int64, float64 or microseconds -> int16, date... */
#ifndef VALUE_PARSE_OTHER_H
#define VALUE_PARSE_OTHER_H

#include "value/date_layout.h"
#include "value/parse_fast.h"

typedef enum {
    NARROW_NOTHING,
    NARROW_INTEGER,
    NARROW_TIME,
    NARROW_FLOAT32,
    NARROW_DECIMAL
} narrowing_kind;

typedef struct other_parser other_parser;

/* Parses a value that needs no cleaning into values[index]. It may decline any text. */
typedef bool usual_parser(const other_parser *parser, rowmill_text text, void *values,
                          int64_t index);

struct other_parser {
    usual_parser *store_usual;
    bool is_on; /* If it is clear, the other members mean nothing. */
    value_type type;
    uint8_t width;
    uint8_t wide_parser; /* A fast_parser. */
    fast_bounds bounds;
    uint8_t narrowing; /* A narrowing_kind. */

    bool is_clean;
    bool is_declared;
    bool takes_nan;
    uint8_t unit;          /* The one that the column's values have: see clean.h. */
    char thousands;        /* The separator that may be accepted, or 0. */
    bool groups_need_mark; /* Without decimals, 1.613 would be read as a fraction. */
    bool has_layout;

    /* An integer must lie in this range. It is then divided exactly, and multiplied. */
    int64_t least;
    int64_t most;
    int64_t divisor;
    int64_t multiplier;

    date_layout layout;
};

/* Takes the arguments of fast_parser_choose, and returns whether the parser can accept anything. If
 * the type is string, that is only the words for a missing value. */
bool other_parser_choose(other_parser *parser, value_type type, const evidence *seen,
                         const spelling *written);

/* Parses a value into values[index], and sets `change`. Under `clean` the text may also be a word
 * for null, and then `is_null` is set and zeros are stored. A string is left to the caller. */
bool parse_other(const other_parser *parser, rowmill_text text, void *values, int64_t index,
                 clean_change *change, bool *is_null);

/* Whether the column has usual values, so that it pays to parse many and then narrow them. */
static inline bool other_parser_has_wide_values(const other_parser *parser)
{
    return parser->is_on && (parser->wide_parser != FAST_NONE || parser->has_layout);
}

/* Parses the given set of up to 64 texts into `wide`, if they are usual values. Returns the set of
 * the others, for which it stores 0. */
uint64_t parse_wide_values(const other_parser *parser, const char *const *texts,
                           const int64_t *sizes, uint64_t rows, uint64_t *wide);

/* Stores up to 64 wide values, from values[first] on. Returns the set of those that do not fit. */
uint64_t narrow_values(const other_parser *parser, const uint64_t *wide, size_t count, void *values,
                       int64_t first);

#endif
