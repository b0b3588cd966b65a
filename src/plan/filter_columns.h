/* The columns that a plan's filter reads, and what it takes them to be.
 *
 * A filter sees what the table shows, but it runs before the table is complete. So it is told what
 * is known of its columns beforehand, and a pass that learns otherwise is repeated or fails. */
#ifndef PLAN_FILTER_COLUMNS_H
#define PLAN_FILTER_COLUMNS_H

#include "plan/filter/shown_column.h"
#include "plan/table_plan.h"

/* Returns the name of column `index` as the filter spells it. `data` is NULL past the last. */
rowmill_text plan_filter_column_at(const table_plan *plan, size_t index);

/* Tells the filter how the table shows its columns. `columns` has one entry for each cell. */
ROWMILL_MUST_CHECK rowmill_status plan_filter_read_as(table_plan *plan, const shown_column *columns,
                                                      rowmill_error *error);

/* Returns what the filter was told of this cell's column. */
shown_column plan_filter_assumes(const table_plan *plan, int cell);

/* Whether the filter would have kept the same rows, had it been told `columns` instead. */
bool plan_filter_reads_as(const table_plan *plan, const shown_column *columns);

/* Whether a stream, whose schema is frozen, can go on once its column has become `shown`. That asks
 * less, because a column of strings stays one, and a spelling that is settled late only concerns
 * values that were reported as unreadable. */
bool plan_filter_admits(const table_plan *plan, int cell, const shown_column *shown);

#endif
