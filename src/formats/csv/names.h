/* Gives a file's columns distinct names. */
#ifndef FORMATS_CSV_NAMES_H
#define FORMATS_CSV_NAMES_H

#include "formats/csv/format.h"

/* These fill format->names, from the header or from the `names` option, which may be unset. An
 * empty name in the third column becomes column_3, and a second "a" becomes a_2. They return false
 * if memory runs out. The header's names start at column `first`. */
ROWMILL_MUST_CHECK bool csv_name_from_header(csv_format *format, rowmill_text header, size_t first);
ROWMILL_MUST_CHECK bool csv_name_from_options(csv_format *format, const rowmill_options *options);

#endif
