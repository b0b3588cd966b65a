/* The times of logs that type inference cannot read, rewritten as ISO 8601.
 *
 * A layout is like a pattern of strptime: %Y and %y are the year, %m and %b the month, %d the day,
 * and %a a weekday. %T is a time of day that may have a fraction, and
 * %t is one without colons. */
#ifndef FORMATS_REGEX_LOG_TIME_H
#define FORMATS_REGEX_LOG_TIME_H

#include "base/text.h"

enum { LOG_TIME_CAPACITY = 40 };

typedef struct {
    unsigned year; /* 0 if the layout has none. */
    unsigned month;
    unsigned day;
    char clock[sizeof "00:00:00"];
    rowmill_text fraction; /* Its digits. */
} log_time;

/* Returns the number of a month such as "Oct", or 0. It reads eight bytes. */
HOT_INLINE unsigned log_month_of(const char *name)
{
    static const char NAMES[] = "...JanFebMarAprMayJunJulAugSepOctNovDec.....";
    /* The sum of the last two letters differs for each month. */
#define MONTH_OF(second, third) [((second) + (third)) % 32]
    static const uint8_t MONTHS[32] = {
        MONTH_OF('a', 'n') = 1,  MONTH_OF('e', 'b') = 2,  MONTH_OF('a', 'r') = 3,
        MONTH_OF('p', 'r') = 4,  MONTH_OF('a', 'y') = 5,  MONTH_OF('u', 'n') = 6,
        MONTH_OF('u', 'l') = 7,  MONTH_OF('u', 'g') = 8,  MONTH_OF('e', 'p') = 9,
        MONTH_OF('c', 't') = 10, MONTH_OF('o', 'v') = 11, MONTH_OF('e', 'c') = 12};
#undef MONTH_OF
    size_t month = MONTHS[(unsigned)(name[1] + name[2]) % 32];
    return (uint32_t)(load_word(name) ^ load_word(&NAMES[3 * month])) << 8 == 0 ? (unsigned)month
                                                                                : 0;
}

/* Returns false unless the whole text follows the layout. The text must be followed by padding. */
bool log_time_read(rowmill_text text, const char *layout, log_time *time);

/* Tries each usual layout that has no year. */
bool log_time_read_yearless(rowmill_text text, log_time *time);

rowmill_text log_time_print(const log_time *time, char out[LOG_TIME_CAPACITY]);

#endif
