/* Finds values that differ only in trailing zeros, such as 1.1 and 1.10. A column of numbers makes
 * them equal, but a file that writes both probably means versions or section numbers.
 *
 * This needs the text of the numbers, which only the slow path sees, so it is done only in the
 * head. */
#ifndef TABLE_COLUMN_TRAILING_ZEROS_H
#define TABLE_COLUMN_TRAILING_ZEROS_H

#include "table/column/builder_types.h"

/* Keeps the plain text of the first `count` floats in each inferred column. After those it keeps
 * only the ones that the fast path declines, such as the first with more decimal places. A column
 * that has shown both trailing zeros and different numbers of places keeps them all. */
void builder_start_keeping_fractions(rowmill_builder *builder, int64_t count);

/* Keeps the event's text if that is wanted. This may fail the row. */
void column_keep_fraction(rowmill_builder *builder, column *field, const row_event *event,
                          bool fits_fast_path);

/* Warns of the first such pair in each column of numbers. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool builder_warn_of_trailing_zeros(rowmill_builder *builder);

#endif
