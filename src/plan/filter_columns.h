/* The columns that a plan's filter reads, and the types as which it reads them. */
#ifndef PLAN_FILTER_COLUMNS_H
#define PLAN_FILTER_COLUMNS_H

#include "plan/table_plan.h"
#include "value/spelling.h"

/* Returns the name of column `index` as the filter spells it. `data` is NULL past the last. */
rowmill_text plan_filter_column_at(const table_plan *plan, size_t index);

/* Whether the filter reads the column that it calls `name` exactly as a column of this type and
 * spelling stores it. */
bool plan_filter_reads_as(const table_plan *plan, rowmill_text name, value_type type,
                          const spelling *written);

/* Makes it do so, until the plan is bound again. It is a plan error if a comparison does not suit
 * the type. */
ROWMILL_MUST_CHECK rowmill_status plan_filter_read_as(table_plan *plan, rowmill_text name,
                                                      value_type type, const spelling *written,
                                                      rowmill_error *error);

#endif
