/* The times of logs that type inference cannot read, or reads slowly, rewritten as ISO 8601.
 *
 * A layout is like a pattern of strptime: %Y and %y are the year, %m and %b the month, %d the day,
 * %a a weekday, and %z an offset such as -0700. %T is a time of day that may have a fraction, and
 * %t is one without colons. */
#ifndef FORMATS_REGEX_LOG_TIME_H
#define FORMATS_REGEX_LOG_TIME_H

#include "base/text.h"

#define WEB_LOG_TIME "%d/%b/%Y:%T %z"

enum { LOG_TIME_CAPACITY = 40 };

typedef struct {
    unsigned year; /* 0 if the layout has none. */
    unsigned month;
    unsigned day;
    char clock[sizeof "00:00:00"];
    rowmill_text fraction; /* Its digits. */
    const char *offset;    /* Its five bytes, or NULL. */
} log_time;

/* Returns false unless the whole text follows the layout. The text must be followed by padding. */
bool log_time_read(rowmill_text text, const char *layout, log_time *time);

/* Tries each usual layout that has no year. */
bool log_time_read_yearless(rowmill_text text, log_time *time);

rowmill_text log_time_print(const log_time *time, char out[LOG_TIME_CAPACITY]);

#endif
