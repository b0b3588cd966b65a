/* Recognizes quotes that are well formed, but were probably not meant as the grammar reads them. */
#ifndef FORMATS_CSV_QUOTING_H
#define FORMATS_CSV_QUOTING_H

#include "formats/csv/grammar/record.h"

/* The end of a warning about a field that csv_find_swallowed_rows has found. */
#define CSV_SWALLOWED_ROWS_ADVICE                                                                \
    "holds lines that look like rows of the table (if quotes are plain text, set quote_char to " \
    "\"\"; if not, set it to the quote)"

/* Whether some field of `text`, which must start at a record, opens with a quote. */
bool csv_uses_quoting(const csv_dialect *dialect, rowmill_text text);

/* These take all `count` fields of a record. They return the index of the first field that is
 * suspect, or `count` if there is none. */

/* Finds a quoted field whose lines would be rows of `width` fields if its quotes were plain text.
 * That happens when one value starts with a quote and a value in a later row ends with one. */
size_t csv_find_swallowed_rows(const csv_dialect *dialect, const csv_field *fields, size_t count,
                               size_t width);

/* Finds an unquoted field with a quote that may have been meant to open a quoted part. In a file
 * that uses quoting, that is any quote. In others, a later field must end with its partner. */
size_t csv_find_stray_quote(const csv_dialect *dialect, const csv_field *fields, size_t count,
                            bool uses_quoting);

#endif
