/* The syntax of dates and times. */
#ifndef VALUE_DATETIME_H
#define VALUE_DATETIME_H

#include "value/convert.h"

/* A date, a timestamp, or a time of day as one on 1970-01-01. */
typedef struct {
    int64_t seconds; /* Since 1970, in UTC if it is zoned. */
    int32_t nanoseconds;
    int32_t offset; /* Seconds east of UTC, as written. */
    bool has_clock;
    bool zoned;
} datetime;

typedef struct {
    datetime as[2]; /* By the spelling: day first, month first. */
    unsigned fits;  /* ORDER_SPELLINGS; both, if the text leaves no choice. */
    bool differ;    /* Both fit, and give different days. */
    bool iso;
} datetime_readings;

/* Each reads the whole of a trimmed text. */

/* The built-in spellings, whatever is ruled out. Where a format is given, that alone may say
 * whether day or month comes first. */
bool datetime_read(rowmill_text text, const spelling *written, datetime_readings *out);

/* By date_format or timestamp_format, if they are given. */
bool datetime_read_formatted(rowmill_text text, const spelling *written, datetime *out);
bool datetime_read_clock(rowmill_text text, datetime *out);

/* These read from the start of the text, and return how many bytes; 0 if it is no such thing. */
size_t datetime_read_fraction(rowmill_text text, datetime *out);
size_t datetime_read_zone(rowmill_text text, datetime *out);

/* Of a date or a timestamp. */
datetime datetime_from_value(const rowmill_value *value);

/* The count of units since 1970; false if it is not whole or does not fit. */
bool datetime_to_units(const datetime *when, time_unit unit, int64_t *out);
datetime datetime_from_units(int64_t count, time_unit unit);

#endif
