/* The Gregorian calendar. The arithmetic starts each year in March, so that a leap day is the last
 * day of its year. */
#ifndef VALUE_CALENDAR_H
#define VALUE_CALENDAR_H

#include <stdbool.h>

#include "base/compiler.h"

enum {
    SECONDS_PER_DAY = 86400,
    NANOSECONDS_PER_SECOND = 1000000000,
    DAYS_BEFORE_1970 = 719468, /* The days from 0000-03-01 to 1970-01-01. */
    /* The first and last years that lie wholly within the range of timestamp[ns]. */
    FIRST_NANOSECOND_YEAR = 1678,
    LAST_NANOSECOND_YEAR = 2261
};

/* Both tables are indexed by month, with January at 1. */
static const uint8_t DAYS_IN_MONTH[13] = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
static const uint16_t DAYS_FROM_MARCH[13] = {0,   306, 337, 0,   31,  61, 92,
                                             122, 153, 184, 214, 245, 275};

/* Returns whether this day exists in a year that is not a leap year. */
HOT_INLINE bool is_common_day(unsigned month, unsigned day)
{
    return month <= 12 && day - 1 < DAYS_IN_MONTH[month];
}

static inline bool is_date(unsigned year, unsigned month, unsigned day)
{
    if (year < 1 || year > 9999)
        return false;
    if (month == 2 && day == 29)
        return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return is_common_day(month, day);
}

/* Returns the number of days from 1970-01-01 to a valid date. */
HOT_INLINE int32_t days_since_1970(unsigned year, unsigned month, unsigned day)
{
    unsigned years = year - (month < 3);
    unsigned centuries = years / 100;
    unsigned days = years * 1461 / 4 - centuries + centuries / 4 + DAYS_FROM_MARCH[month] + day;
    return (int32_t)days - 1 - DAYS_BEFORE_1970;
}

/* Divides by a positive number, rounding down, so that the remainder is never negative. */
static inline int64_t divide_down(int64_t dividend, int64_t divisor, int64_t *remainder)
{
    int64_t rest = dividend % divisor;
    *remainder = rest < 0 ? rest + divisor : rest;
    return dividend / divisor - (rest < 0);
}

#endif
