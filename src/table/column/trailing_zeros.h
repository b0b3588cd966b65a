/* Finds values that differ only in trailing zeros, such as 1.1 and 1.10. A column of numbers makes
 * them equal, but a file that writes both probably means versions or section numbers.
 *
 * This needs the text of every number, so it is done only for the head. */
#ifndef TABLE_COLUMN_TRAILING_ZEROS_H
#define TABLE_COLUMN_TRAILING_ZEROS_H

#include "table/column/builder_types.h"

/* From now on the plain text of inferred fractions takes the slow path, which keeps it. */
void builder_start_keeping_fractions(rowmill_builder *builder);

/* Keeps the text if it ends in a decimal mark and digits. This may fail the row. */
void column_keep_fraction(rowmill_builder *builder, const column *field, rowmill_text text);

/* Warns of the first such pair in each column of numbers. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool builder_warn_of_trailing_zeros(rowmill_builder *builder);

#endif
