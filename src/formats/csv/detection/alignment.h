/* Finds the widths of fixed-width columns from the places where every line has a space. */
#ifndef FORMATS_CSV_ALIGNMENT_H
#define FORMATS_CSV_ALIGNMENT_H

#include "base/buffer.h"
#include "formats/csv/detection/layout.h"

/* Fills `columns` with at least one width, allocated from `memory`. Returns false if memory runs
 * out. */
ROWMILL_MUST_CHECK bool csv_find_columns(const csv_head *head, arena *memory, csv_columns *columns);

/* Whether two blanks in a row stand between the words of a line. */
bool csv_has_wide_gap(rowmill_text line);

#endif
