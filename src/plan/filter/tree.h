/* The syntax tree of a filter. filter_parse builds it, filter_bind gives it types whenever more is
 * known about its columns, and filter_decide evaluates it. */
#ifndef PLAN_FILTER_TREE_H
#define PLAN_FILTER_TREE_H

#include "base/regex.h"
#include "plan/filter/operand.h"
#include "plan/filter/shown_column.h"
#include "plan/filter/string_functions.h"
#include "value/parse_fast.h"

/* SQL's three truth values are bits here, so that a set of them can say what a condition may still
 * turn out to be. */
typedef unsigned truth_set;
enum { MAY_BE_TRUE = 1, MAY_BE_FALSE = 2, MAY_BE_NULL = 4, MAY_BE_ANYTHING = 7 };

HOT_INLINE truth_set truth_of(bool holds)
{
    return holds ? MAY_BE_TRUE : MAY_BE_FALSE;
}

/* A column that the expression names. The parser sets `name`, and the plan sets the other fields
 * before filter_bind. */
typedef struct {
    rowmill_text name;
    uint32_t cell;           /* The index of its cell. Two names for the same column share one. */
    bool is_only_in_compute; /* The condition does not name it. */
    size_t computed_as;      /* Its place among the computed columns, from 1, or else 0. */
    bool is_declared;
    bool is_shown; /* `shown` has been set. It never is for a builder that reads no input. */
    shown_column shown;
    value_type type;   /* The declared type, or else the one that `shown` calls for. */
    bool lacks_values; /* Its type is to be inferred, and the input has shown no value yet. */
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
    NODE_LTRIM,
    NODE_RTRIM,
    NODE_REPLACE,
    NODE_COALESCE,
    NODE_TRY_CAST,
    /* The kinds from here on are conditions. */
    NODE_COMPARISON, /* Compares its first child with each other child, also for IN and BETWEEN. */
    NODE_AND,
    NODE_OR,
    NODE_NOT,
    NODE_IS_NULL,
    NODE_IS_TRUTH,
    NODE_LIKE,
    NODE_ILIKE,
    NODE_REGEXP
} node_kind;

/* The functions of fast_compare.h that may decide a comparison, as bits. */
enum {
    FAST_COMPARE_TEXT = 1,
    FAST_COMPARE_INTEGER = 2,
    FAST_COMPARE_REAL = 4,
    FAST_COMPARE_DATE = 8,
    FAST_COMPARE_TIMESTAMP = 16
};

typedef struct filter_node filter_node;

struct filter_node {
    uint8_t kind;              /* node_kind */
    uint8_t gives;             /* The domain of its result. */
    uint8_t height;            /* The height of the tree below it. */
    char symbol;               /* The operator of NODE_ARITHMETIC. */
    truth_set sought;          /* The truth value that NODE_IS_TRUTH tests for. */
    size_t position;           /* Its byte offset in the expression, for errors. */
    filter_node *first;        /* Its first child. */
    filter_node *next;         /* Its next sibling. */
    const filter_input *input; /* The column of NODE_COLUMN. */
    const regex *pattern;      /* The pattern of NODE_REGEXP. */
    value_type target;         /* The type of NODE_TRY_CAST. */
    bool may_be_float;         /* In some rows its result may be a float. */

    /* These fields belong to a comparison. */
    bool needs_any; /* One true comparison is enough, as for IN. Otherwise all must be true. */
    uint8_t fast_comparisons;
    uint32_t cell; /* The cell that the fast comparisons read. */
    fast_bounds integer_bounds;
    fast_bounds float_bounds;
    fast_bounds time_bounds;
    operand *sorted; /* The literals of a long IN list. */
    size_t sorted_count;

    /* These fields belong to each child of a comparison after the first. */
    uint8_t accepts;     /* The orderings that make the comparison true. */
    uint8_t compared_as; /* The domain in which both sides are read. */

    /* These fields belong to a literal. */
    rowmill_text spelled; /* Its text without quotes. Being in an arena, it has readable padding. */
    operand parsed;       /* Its value as it was written. */
    operand value;        /* Its value in the domain in which it is used. */
    double real;          /* That value as a double, for FAST_COMPARE_REAL. */
};

typedef struct {
    rowmill_text name;
    size_t position; /* Where its expression starts. */
    filter_node *root;
} computed_column;

typedef struct filter {
    arena allocator;
    /* The condition and then each computed column's expression, each ended by a zero byte. */
    rowmill_text expression;
    filter_node *root; /* Of the condition, or NULL if there is none. */
    ARRAY_OF(computed_column) computed;
    bool reads_own_types; /* Some result takes its type from a column. */
    bool is_shown;        /* Its inputs have been told how the table shows them. */
    ARRAY_OF(filter_input *) inputs;
    ARRAY_OF(regex *) patterns;
    locale_t locale; /* Is 0 unless the expression changes the case of text. */
} filter;

#endif
