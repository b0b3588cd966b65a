/* Binding a filter: checking its types, and preparing its comparisons for evaluation. */
#ifndef PLAN_FILTER_BIND_H
#define PLAN_FILTER_BIND_H

#include "plan/filter/filter.h"

/* The caller fills in the filter's inputs first, and calls this again whenever they change. */
ROWMILL_MUST_CHECK rowmill_status filter_bind(filter *compiled, rowmill_error *error);

#endif
