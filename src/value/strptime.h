/* Reading dates and times by the user's strptime patterns. */
#ifndef VALUE_STRPTIME_H
#define VALUE_STRPTIME_H

#include "value/datetime.h"

/* Reads the whole of a trimmed text by date_format, or else by timestamp_format. Returns false if
 * neither is given or neither matches. */
bool datetime_read_formatted(rowmill_text text, const spelling *written, datetime *out);

/* Returns whether the format has a directive with one of these letters. */
bool format_has_any(const char *format, const char *letters);

#endif
