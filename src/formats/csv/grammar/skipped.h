/* Finds the values in the lines of a file that are not rows, so that they can be counted. */
#ifndef FORMATS_CSV_SKIPPED_H
#define FORMATS_CSV_SKIPPED_H

#include "formats/csv/grammar/record.h"

/* Receives a value that starts at `at` and counts under `path`. */
typedef void (*csv_value_counter)(void *context, const char *at, rowmill_text path);

/* Calls `count` for each cell of `lines` that is not blank, with `path`. A comment that is not
 * blank is one value, whose path is "comment". The lines need not be well formed. */
void csv_count_skipped(const csv_dialect *dialect, rowmill_text lines, rowmill_text path,
                       csv_value_counter count, void *context);

#endif
