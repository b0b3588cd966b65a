/* Evaluating a filter on a row, which need not be complete. */
#ifndef PLAN_FILTER_EVALUATE_H
#define PLAN_FILTER_EVALUATE_H

#include "plan/filter/cell.h"
#include "plan/filter/filter.h"

/* The working memory for evaluating a filter. Each thread needs its own. */
typedef struct filter_evaluator filter_evaluator;

typedef enum { VERDICT_UNDECIDED, VERDICT_PASS, VERDICT_FAIL } verdict;

/* Returns NULL if memory runs out. Unless it `applies_condition`, every row passes. */
filter_evaluator *filter_evaluator_new(const filter *compiled, bool applies_condition);
void filter_evaluator_free(filter_evaluator *evaluator);

/* Decides whether the row passes. Until the row is whole, the result is VERDICT_UNDECIDED unless no
 * value of a pending cell could change it. */
verdict filter_decide(filter_evaluator *evaluator, const filter_cell *cells, bool row_is_whole);

/* Returns the value of a computed column in a whole row. Any text is valid until the next call. The
 * next two functions describe this call as they do a decision. */
rowmill_value filter_compute(filter_evaluator *evaluator, const filter_cell *cells, size_t index);

/* Returns how many values in the latest decision could not be read as their comparison needs. */
int64_t filter_unreadable(const filter_evaluator *evaluator);

/* Returns an error if the latest decision ran out of memory or exceeded a regular expression's
 * match limit. Its verdict was then VERDICT_FAIL. */
rowmill_status filter_failure(const filter_evaluator *evaluator, rowmill_error *error);

#endif
