/* Parsing dates and times in the built-in spellings. */
#ifndef VALUE_DATETIME_H
#define VALUE_DATETIME_H

#include "value/spelling.h"
#include "value/type.h"

/* A date, a timestamp or a time of day. A time of day is held as that time on 1970-01-01. */
typedef struct {
    int64_t seconds; /* Seconds since 1970, which are in UTC if `zoned` is set. */
    int32_t nanoseconds;
    int32_t offset; /* The offset that was written, in seconds east of UTC. */
    bool has_clock; /* A time of day was written, and not just a date. */
    bool zoned;
} datetime;

/* What stands between the day and the month of a date that ends in its year. These are bits. */
typedef enum { DATE_SLASH = 1, DATE_POINT = 2, DATE_DASH = 4 } date_mark;

/* The possible meanings of one text. */
typedef struct {
    datetime as[2]; /* The value with the day first, and the value with the month first. */
    unsigned fits;  /* Which of ORDER_SPELLINGS fit. Both do if the order is not in question. */
    bool differ;    /* Both spellings fit, and give different days. */
    uint8_t mark;   /* A date_mark if the order is in question, and otherwise 0. */
    bool iso;       /* The text is in ISO 8601 form. */
} datetime_readings;

/* Reads the whole of a trimmed text in each built-in spelling, ignoring written->ruled_out. If the
 * user gave a format, text such as 01/02/2024 is rejected here, because only the format may then
 * say whether the day or the month comes first. */
bool datetime_read(rowmill_text text, const spelling *written, datetime_readings *out);

/* Reads the whole of a trimmed text as a time of day. */
bool datetime_read_clock(rowmill_text text, datetime *out);

/* These read a fraction of a second, or a zone, from the start of the text. They return the number
 * of bytes read, or 0 if the text does not start with one. */
size_t datetime_read_fraction(rowmill_text text, datetime *out);
size_t datetime_read_zone(rowmill_text text, datetime *out);

/* Returns the month, from 1, that is named by these three letters in any case, or 0. */
unsigned datetime_find_month(const char letters[3]);

/* The value must be a date or a timestamp. */
datetime datetime_from_value(const rowmill_value *value);

/* Computes the number of units since 1970. Returns false if that is not a whole number, or does not
 * fit. */
bool datetime_to_units(const datetime *when, time_unit unit, int64_t *out);
datetime datetime_from_units(int64_t count, time_unit unit);

#endif
