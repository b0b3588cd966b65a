/* Reading dates and times by the user's formats: strptime patterns, and counts since 1970. */
#ifndef VALUE_STRPTIME_H
#define VALUE_STRPTIME_H

#include "value/datetime.h"

/* Reads the whole of a trimmed text by date_format, or else by timestamp_format. Returns false if
 * neither is given or neither matches. */
bool datetime_read_formatted(rowmill_text text, const spelling *written, datetime *out);

/* Returns whether the format is epoch_s, epoch_ms, epoch_us or epoch_ns, and if so sets its unit.
 * It may be NULL. */
bool format_is_epoch(const char *format, time_unit *unit);

/* Returns whether the format has a directive with one of these letters. */
bool format_has_any(const char *format, const char *letters);

#endif
