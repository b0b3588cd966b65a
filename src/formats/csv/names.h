/* The names of a file's columns. Each function is false if memory runs out. */
#ifndef FORMATS_CSV_NAMES_H
#define FORMATS_CSV_NAMES_H

#include "formats/csv/format.h"

/* Each fills format->names, from a header or from the `names` option, which may be unset. Empty
 * names become column_3, and repeated ones a_2. */
ROWMILL_MUST_CHECK bool csv_name_from_header(csv_format *format, rowmill_text header);
ROWMILL_MUST_CHECK bool csv_name_from_options(csv_format *format, const rowmill_options *options);

#endif
