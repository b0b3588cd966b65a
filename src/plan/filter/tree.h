/* The inside of a filter. filter_parse makes the tree, filter_bind types it whenever more is known
 * of its columns, and filter_decide walks it. */
#ifndef PLAN_FILTER_TREE_H
#define PLAN_FILTER_TREE_H

#include "base/regex.h"
#include "plan/filter/filter.h"
#include "plan/filter/operand.h"
#include "plan/filter/string_functions.h"
#include "value/parse_fast.h"

/* SQL's truth values as bits, so that a set of them says what a condition may still be. */
typedef unsigned truths;
enum { MAY_BE_TRUE = 1, MAY_BE_FALSE = 2, MAY_BE_NULL = 4, MAY_BE_ANYTHING = 7 };

HOT_INLINE truths truth_of(bool holds)
{
    return holds ? MAY_BE_TRUE : MAY_BE_FALSE;
}

/* A name in the expression. The plan fills in all but `name` before filter_bind. */
typedef struct {
    rowmill_text name;
    uint32_t cell; /* Two names that mean one column share it. */
    bool is_declared;
    value_type type; /* If it is not declared, what the head shows. */
    spelling written;
} filter_input;

typedef enum {
    NODE_LITERAL,
    NODE_COLUMN,
    NODE_ARITHMETIC,
    NODE_LENGTH,
    NODE_LOWER,
    NODE_UPPER,
    NODE_TRIM,
    NODE_REPLACE,
    /* The rest are conditions. */
    NODE_COMPARISON, /* Of the first child with each other child: also IN and BETWEEN. */
    NODE_AND,
    NODE_OR,
    NODE_NOT,
    NODE_IS_NULL,
    NODE_IS_TRUTH,
    NODE_LIKE,
    NODE_ILIKE,
    NODE_REGEXP
} node_kind;

/* How a comparison of a column's text with a few literals can be settled without the evaluator. */
enum {
    SHORTCUT_TEXT = 1,
    SHORTCUT_INTEGER = 2,
    SHORTCUT_REAL = 4,
    SHORTCUT_DATE = 8,
    SHORTCUT_TIMESTAMP = 16
};

typedef struct filter_node filter_node;

struct filter_node {
    uint8_t kind;    /* node_kind */
    uint8_t gives;   /* domain */
    uint8_t height;  /* Of the tree below it. */
    char symbol;     /* Of arithmetic. */
    truths sought;   /* By NODE_IS_TRUTH. */
    size_t position; /* In the expression. */
    filter_node *first;
    filter_node *next;
    const filter_input *input;
    const regex *pattern;

    /* Of a comparison. */
    bool needs_any; /* One child that compares true is enough, as for IN. */
    uint8_t shortcuts;
    uint32_t cell;
    fast_bounds integer_bounds;
    fast_bounds float_bounds;
    fast_bounds time_bounds;
    operand *sorted; /* The literals of a long IN list. */
    size_t sorted_count;

    /* Of what a comparison compares with. */
    uint8_t accepts;     /* Bits of `ordering`. */
    uint8_t compared_as; /* domain */

    /* Of a literal. */
    rowmill_text spelled; /* Without quotes, and padded like all of an arena. */
    operand parsed;
    operand value; /* In the domain that it is used in. */
    double real;   /* That value, for SHORTCUT_REAL. */
};

struct filter {
    arena memory;
    rowmill_text expression;
    filter_node *root;
    ARRAY_OF(filter_input *) inputs;
    ARRAY_OF(regex *) patterns;
    locale_t letters; /* 0 unless the expression changes case. */
};

ROWMILL_MUST_CHECK rowmill_status filter_parse(rowmill_text expression, filter **parsed,
                                               rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status filter_bind(filter *compiled, rowmill_error *error);
void filter_free(filter *compiled);

/* Plan errors. The first points at a byte of the expression. */
ROWMILL_PRINTF(4, 5)
rowmill_status filter_refuse(const filter *compiled, size_t position, rowmill_error *error,
                             const char *pattern, ...);
rowmill_status filter_refuse_list(rowmill_text column, rowmill_error *error);

#endif
