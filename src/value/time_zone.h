/* The names of time zones. The library converts nothing to a zone, but Arrow and Parquet pass the
 * name on, and their readers fail on one that they do not know. */
#ifndef VALUE_TIME_ZONE_H
#define VALUE_TIME_ZONE_H

#include <stdbool.h>

/* Returns whether `name` is an offset such as +01:00, or a zone in the tz database. That is in
 * TZDIR, or else in /usr/share/zoneinfo. A machine that has none may still write files for one that
 * has, so there any name is accepted that is spelled like a zone. */
bool time_zone_is_known(const char *name);

#endif
