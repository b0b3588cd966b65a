/* Recognizes the rows that `clean` skips, because they describe the data and are no part of it: the
 * units below the header, and the totals at the end. */
#ifndef FORMATS_CSV_SUMMARY_ROWS_H
#define FORMATS_CSV_SUMMARY_ROWS_H

#include "formats/csv/detection/sample.h"

/* Whether the sampled row at `index` has units such as kg wherever the rows below have numbers. */
bool csv_is_units_row(const csv_sample *sample, size_t index);

/* Whether a row that is labelled as a total can be taken for the end of the table. It cannot if
 * the sample has such a row before its last, since the label is then one of the table's values. */
bool csv_may_end_in_totals(const csv_sample *sample, size_t first);

/* Returns where the last line of `text` starts, if that is a label such as "Total" with only
 * numbers beside it. Otherwise it returns the end of the text. Blank lines do not count. */
const char *csv_find_totals(const csv_dialect *dialect, rowmill_text text);

#endif
