/* The table builder as its owner sees it: creating one, and ending its rows. The fields of a row
 * are put through table/row/put.h. */
#ifndef TABLE_ROW_BUILDER_H
#define TABLE_ROW_BUILDER_H

#include "table/column/builder_types.h"

/* Returns NULL if memory runs out. */
rowmill_builder *builder_new(const builder_settings *settings);
void builder_free(rowmill_builder *builder);

/* From now on, a value that would change the output's schema is a fault. */
void builder_freeze(rowmill_builder *builder);

/* Forces a filter strategy on a builder that the public API has made, so that tests can compare the
 * strategies. Call it before the first row. */
void builder_set_filter_strategy(rowmill_builder *builder, filter_strategy strategy);

typedef enum {
    ROW_FILTERED, /* The filter rejected the row, and it is gone. */
    ROW_FAILED,   /* The row is gone, and builder_take_failure says why. */
    ROW_PASSED    /* The row is still open. The caller must commit or abort it. */
} row_outcome;

/* Runs the filter on the open row, once all its fields have been put. */
row_outcome builder_filter_row(rowmill_builder *builder);

/* Keeps the open row. Returns false if the row failed instead, and is gone. */
ROWMILL_MUST_CHECK bool builder_commit_row(rowmill_builder *builder);

/* Discards the open row, and hides the columns that only this row had. */
void builder_abort_row(rowmill_builder *builder);

/* Discards the open row but leaves its columns visible, because its record will be put again. */
void builder_retry_row(rowmill_builder *builder);

const table_plan *builder_plan(const rowmill_builder *builder);

/* Returns the faults of the open row, and their number in `count`. */
const cell_fault *builder_row_faults(const rowmill_builder *builder, size_t *count);

/* Returns how many records the batch has kept. Each is a row, unless rows have been held. */
static inline int64_t builder_count_records(const rowmill_builder *builder)
{
    return builder->row->length + builder->extra_records;
}

/* Returns how many rows the filter has rejected since the owner last reset the count. */
int64_t builder_count_filtered(const rowmill_builder *builder);

/* Whether the rows have outgrown settings.batch_bytes, so that the owner should take them. Between
 * rows this implies builder->needs_slow_path, which is cheaper to test. */
bool builder_is_full(const rowmill_builder *builder);

#endif
