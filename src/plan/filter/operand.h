/* The values that a filter computes with: how they are read, compared and combined. */
#ifndef PLAN_FILTER_OPERAND_H
#define PLAN_FILTER_OPERAND_H

#include "base/text.h"
#include "value/infer.h"

/* A domain is a family of types whose values can be compared. Each expression gives one, and each
 * comparison reads both of its sides in one. */
typedef enum {
    DOMAIN_ANY, /* The value is taken as it is. */
    DOMAIN_TEXT,
    DOMAIN_BOOL,
    DOMAIN_NUMBER,
    DOMAIN_LONG_NUMBER, /* A number with too many digits to be read as a float. */
    DOMAIN_INSTANT,     /* A date or a timestamp. */
    /* An instant if the column holds dates or timestamps, and otherwise text. */
    DOMAIN_INSTANT_OR_TEXT,
    DOMAIN_TIME_OF_DAY
} domain;

typedef enum {
    OPERAND_NULL,
    OPERAND_UNKNOWN,    /* The value is not known yet. */
    OPERAND_UNREADABLE, /* The value cannot be read in the requested domain. */
    OPERAND_TEXT,       /* The kinds from here on are actual values. */
    OPERAND_BOOL,
    OPERAND_EXACT, /* An integer or a decimal. */
    OPERAND_FLOAT64,
    OPERAND_FLOAT32,
    OPERAND_INSTANT,
    OPERAND_TIME_OF_DAY
} operand_kind;

/* The alignment is lowered to 8 bytes, which is all that an arena provides. */
typedef __int128_t wide_integer __attribute__((aligned(8)));

/* What an instant is as a value of a column. Comparisons ignore this. */
typedef enum { CLOCK_NONE, CLOCK_LOCAL, CLOCK_UTC } instant_clock;

typedef struct {
    uint8_t kind;  /* operand_kind */
    uint8_t clock; /* instant_clock */
    uint8_t scale; /* The decimal places of an exact number. */
    union {
        rowmill_text text;
        double real;
        /* An exact number's digits, a bool's 0 or 1, or a time's nanoseconds. */
        wide_integer digits;
    };
} operand;

/* These are bits, so that an operator is the set of orderings that it accepts: <= is ORDER_LESS |
 * ORDER_EQUAL. */
typedef enum { ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_GREATER = 4 } ordering;

#define ORDER_OF(a, b) ((ordering)(1 << (((a) > (b)) + ((a) >= (b)))))

/* What is known of the column that a text comes from, which affects how it is read. */
typedef struct {
    const spelling *written;
    type_id column_type; /* The type of the column's other values. */
} text_context;

/* The spelling of a filter's literals and of numbers in JSON, which have a decimal point. */
extern const spelling STANDARD_SPELLING;

static inline operand operand_of_kind(operand_kind kind)
{
    return (operand){.kind = (uint8_t)kind};
}

static inline operand operand_of_text(rowmill_text text)
{
    return (operand){.kind = OPERAND_TEXT, .text = text};
}

static inline bool operand_is_value(const operand *value)
{
    return value->kind >= OPERAND_TEXT;
}

domain domain_of_type(value_type type);
domain domain_of_operand(const operand *value);

operand operand_of_value(const rowmill_value *value);
operand operand_of_scalar(value_type type, const scalar *stored);

/* Both read blank text as null, unless the domain asks for the text itself. */
operand operand_read_type(rowmill_text text, value_type type, const spelling *written);
operand operand_read(rowmill_text text, domain wanted, text_context context);

/* Converts a value to the domain `wanted`. Text is parsed, and a value of another domain becomes
 * unreadable. */
operand operand_convert(operand value, domain wanted, text_context context);

/* Returns the double that is nearest to a number. */
double operand_to_double(const operand *number);

/* Compares two values of the same domain. NaN equals itself, and is greater than all other
 * numbers. */
ordering operand_compare(const operand *a, const operand *b);

/* Applies the operator `symbol`, which is +, -, * or /, to two numbers. Exact operands give an
 * exact result if it fits in 38 digits, except that division always gives a float. */
operand operand_calculate(char symbol, const operand *a, const operand *b);

#endif
