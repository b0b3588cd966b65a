/* Counts of the values that `clean` has changed, by column.
 *
 * A builder counts them for as long as a column may be anything but text. A segment takes those
 * counts, and the pass adds them up. Only the final schema shows which columns are not text, and so
 * which of the changes took place. */
#ifndef EXEC_PASS_CLEANED_COUNTS_H
#define EXEC_PASS_CLEANED_COUNTS_H

#include "adapter/left_out.h"
#include "table/schema/schema.h"

typedef struct {
    rowmill_text identity; /* See column_identity.h. */
    int64_t counts[CLEAN_CHANGES];
} cleaned_column;

/* A zeroed struct is empty. */
typedef struct {
    ARRAY_OF(cleaned_column) columns;
    name_table by_identity;
    arena memory;
} cleaned_counts;

/* These return false if memory runs out. The first sets the builder's counts to zero. */
ROWMILL_MUST_CHECK bool cleaned_take_from(cleaned_counts *sum, rowmill_builder *builder);
ROWMILL_MUST_CHECK bool cleaned_add_all(cleaned_counts *sum, const cleaned_counts *more);

/* Writes the one warning of `clean`, or nothing if it has changed nothing. `left_out` has the rows
 * of units and totals. It is NULL for a format that has none. */
ROWMILL_MUST_CHECK bool cleaned_describe(const cleaned_counts *sum, const table_schema *schema,
                                         const left_out_counts *left_out, byte_buffer *warning);

void cleaned_free(cleaned_counts *sum);

#endif
