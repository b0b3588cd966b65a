/* Parsing a filter expression into a tree. */
#ifndef PLAN_FILTER_PARSE_H
#define PLAN_FILTER_PARSE_H

#include "plan/filter/filter.h"

/* Copies the expression. A syntax error is a plan error that gives its position. The result must be
 * bound before it is evaluated. */
ROWMILL_MUST_CHECK rowmill_status filter_parse(rowmill_text expression, filter **parsed,
                                               rowmill_error *error);

#endif
