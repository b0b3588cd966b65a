/* The filter: a compiled WHERE expression, and its one evaluator. */
#ifndef PLAN_FILTER_FILTER_H
#define PLAN_FILTER_FILTER_H

#include "value/convert.h"

/* Immutable once its plan is bound, and shared by all threads. */
typedef struct filter filter;

/* One thread's working memory for a filter. */
typedef struct filter_run filter_run;

typedef enum {
    CELL_PENDING, /* Not put so far; null once the row is whole. */
    CELL_NULL,
    CELL_VALUE,
    CELL_NESTED /* A struct: not null, and otherwise unreadable. */
} cell_state;

/* What the open row holds for one of the columns that the filter reads. */
typedef struct {
    uint8_t state; /* cell_state */
    uint8_t kind;  /* text_kind, if the value is text */
    rowmill_value value;
} filter_cell;

typedef enum { VERDICT_UNDECIDED, VERDICT_PASS, VERDICT_FAIL } verdict;

/* How many cells the filter reads. resolution.filter_input numbers them. */
size_t filter_input_count(const filter *compiled);

/* NULL if memory runs out. */
filter_run *filter_run_new(const filter *compiled);
void filter_run_free(filter_run *run);

/* Before the row is whole, the verdict is one that no value of a pending cell can change. */
verdict filter_decide(filter_run *run, const filter_cell *cells, bool row_is_whole);

/* Of the latest decision: how many values could not be read as their comparison needs, and whether
 * it failed (out of memory, a regular expression's match limit), in which case it gave
 * VERDICT_FAIL and this fills `error`. */
int64_t filter_unreadable(const filter_run *run);
rowmill_status filter_failure(const filter_run *run, rowmill_error *error);

#endif
