/* The values that a filter computes with: how they are read, compared and combined. */
#ifndef PLAN_FILTER_OPERAND_H
#define PLAN_FILTER_OPERAND_H

#include "base/text.h"
#include "value/infer.h"

/* What an expression gives, or what a comparison reads its sides as. */
typedef enum {
    DOMAIN_ANY, /* Whatever the value is. */
    DOMAIN_TEXT,
    DOMAIN_BOOL,
    DOMAIN_NUMBER,
    DOMAIN_LONG_NUMBER, /* A number that must not be read as a float. */
    DOMAIN_INSTANT,
    DOMAIN_INSTANT_OR_TEXT,
    DOMAIN_TIME_OF_DAY
} domain;

typedef enum {
    OPERAND_NULL,
    OPERAND_UNKNOWN,    /* It could be anything. */
    OPERAND_UNREADABLE, /* It is not of the domain that was asked for. */
    OPERAND_TEXT,
    OPERAND_BOOL,
    OPERAND_EXACT,
    OPERAND_FLOAT64,
    OPERAND_FLOAT32,
    OPERAND_INSTANT,
    OPERAND_TIME_OF_DAY
} operand_kind;

/* Aligned so that it can live in an arena. */
typedef __int128_t wide_integer __attribute__((aligned(8)));

typedef struct {
    uint8_t kind;  /* operand_kind */
    uint8_t scale; /* Of an exact number. */
    union {
        rowmill_text text;
        double real;
        wide_integer digits; /* An exact number's; a bool's 0 or 1; a time's nanoseconds. */
    };
} operand;

/* Bits, so that a comparison is the set of those that it accepts. */
typedef enum { ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_GREATER = 4 } ordering;

#define ORDER_OF(a, b) ((ordering)(1 << (((a) > (b)) + ((a) >= (b)))))

/* How text is to be read. */
typedef struct {
    const spelling *written;
    type_id usual; /* The type that its column's other values have. */
} text_origin;

/* The spelling of literals, and of numbers in JSON. */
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

/* Each reads blank text as null. */
operand operand_read_type(rowmill_text text, value_type type, const spelling *written);
operand operand_read(rowmill_text text, domain wanted, text_origin origin);

/* Reads text if need be; a value of another domain is unreadable. */
operand operand_convert(operand value, domain wanted, text_origin origin);

/* Of a number: the nearest double. */
double operand_to_double(const operand *number);

/* Of two values of one domain. NaN equals itself and is above all other numbers. */
ordering operand_compare(const operand *a, const operand *b);

/* Of two numbers, by one of + - * /. Exact numbers stay so, up to 38 digits, except under /. */
operand operand_calculate(char symbol, const operand *a, const operand *b);

#endif
