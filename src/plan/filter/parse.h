/* Parsing the expressions of `filter` and `compute` into trees. */
#ifndef PLAN_FILTER_PARSE_H
#define PLAN_FILTER_PARSE_H

#include "plan/filter/filter.h"

typedef struct {
    const char *name;
    const char *expression;
} named_expression;

/* Copies the expressions. `condition` may be NULL. A syntax error is a plan error that gives its
 * position. The result must be bound before it is evaluated. */
ROWMILL_MUST_CHECK rowmill_status filter_parse(const char *condition,
                                               const named_expression *computed, size_t count,
                                               filter **parsed, rowmill_error *error);

#endif
