/* Exact conversions between text, typed values and what a column stores. None ever rounds, but for
 * text read as a float. None depends on the locale. */
#ifndef VALUE_CONVERT_H
#define VALUE_CONVERT_H

#include "value/type.h"

/* What a file's syntax says about a piece of text. Bits, so that a column can gather them. */
typedef enum {
    TEXT_PLAIN = 1, /* Nothing: XML, CSV, logs. */
    TEXT_STRING =
        2, /* A string, which is no number or bool, but may be an ISO date or timestamp. */
    TEXT_NUMBER = 4, /* A number whose JSON syntax has been checked. */
    TEXT_BOOL = 8,   /* "true" or "false" */
    TEXT_SOURCE = 16 /* The source text of a whole value or subtree, never converted. */
} text_kind;

typedef enum { SEPARATED_OTHERWISE, SEPARATED_BY_COMMAS, SEPARATED_BY_SEMICOLONS } field_separator;

/* The ways to read text that may have two meanings. */
enum {
    SPELLED_POINT = 1, /* 1,234.5 */
    SPELLED_COMMA = 2, /* 1.234,5 */
    SPELLED_DAY_FIRST = 4,
    SPELLED_MONTH_FIRST = 8,
    SPELLED_BY_FORMAT = 16,
    NUMBER_SPELLINGS = SPELLED_POINT | SPELLED_COMMA,
    ORDER_SPELLINGS = SPELLED_DAY_FIRST | SPELLED_MONTH_FIRST
};

/* How a column's numbers and dates may be written. Zeroed, it allows every spelling. */
typedef struct {
    const char *date_format; /* strptime patterns, or NULL */
    const char *timestamp_format;
    char decimal_mark;  /* '.' or ',' if an option says, else 0 */
    char thousands[5];  /* One character if an option says, else empty. */
    uint8_t separator;  /* field_separator, of the file */
    bool needs_offset;  /* The column has a zone other than UTC, so a bare time is no instant. */
    uint16_t ruled_out; /* Spellings that other values of the column contradict. */
} spelling;

typedef enum {
    READ_OK,
    READ_BLANK,     /* Empty or only spaces: null in a typed column. */
    READ_MISFIT,    /* No value of the type, or none that it holds exactly. */
    READ_AMBIGUOUS, /* Two of the allowed spellings give different values. */
} read_result;

/* Reads text as any type but string. It accepts all that inference gives that type, and what a user
 * who declares the type expects besides: 00420 and +7 as integers, 1 and 0 as bools. */
read_result value_read(rowmill_text text, value_type type, const spelling *written, scalar *out);

/* Whether the options and the column's other values say how to read such text as the type. A JSON
 * number has a decimal point whatever they say, but may follow a format such as %s. */
static inline bool follows_spelling(text_kind kind, value_type type)
{
    return kind != TEXT_NUMBER || type.id == TYPE_DATE || type.id == TYPE_TIMESTAMP;
}

/* Reads "true" or "false", in any case. */
bool value_read_bool(rowmill_text text, bool *out);

/* What to try after a failed read, such as "try null_values or on_error". */
const char *value_read_advice(read_result result, value_type type);

/* Converts a value that is neither null nor text to any type but string; false if not exact.
 * A float with a fraction stands for its shortest digits, and is rounded to a float32. */
bool value_cast(const rowmill_value *value, value_type type, scalar *out);

static inline __int128_t value_decimal_digits(const rowmill_value *value)
{
    return (__int128_t)((__uint128_t)value->as.decimal.high << 64 | value->as.decimal.low);
}

enum { VALUE_TEXT_CAPACITY = 64 };

/* What a column of any type but string holds. A time, which no kind fits, is text in `spare`. */
rowmill_value value_from_scalar(value_type type, const scalar *stored,
                                char spare[VALUE_TEXT_CAPACITY]);

/* The shortest text that reads back as the value, which is not null; in `out` unless it is text. */
rowmill_text value_print(const rowmill_value *value, char out[VALUE_TEXT_CAPACITY]);

/* Whether the members of a caller's value are in their ranges. */
bool value_is_valid(const rowmill_value *value);

#endif
