/* Recognizes the header where it occurs again, as it does when files are joined with cat. */
#ifndef FORMATS_CSV_REPEATED_HEADER_H
#define FORMATS_CSV_REPEATED_HEADER_H

#include "formats/csv/format.h"

/* Fills format->header. If `header` is empty, no row will count as a copy. Returns false if memory
 * runs out. */
ROWMILL_MUST_CHECK bool csv_remember_header(csv_format *format, rowmill_text header);

/* Whether `text` has the header's cells, quoted or not. It may start with the Ctrl-Z that ended one
 * file and the byte order mark that began the next. */
bool csv_is_header_text(const csv_format *format, rowmill_text text);

/* The same for a record that has been read into `fields`. */
bool csv_repeats_header(const csv_format *format, const csv_record *record,
                        const csv_field *fields);

#endif
