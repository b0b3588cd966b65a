/* A fast parser for the usual strptime patterns. Once its numbers are padded with zeros, such a
 * pattern has each field at a fixed place, so a text is checked eight bytes at a time. */
#ifndef VALUE_DATE_LAYOUT_H
#define VALUE_DATE_LAYOUT_H

#include "rowmill/common.h"

enum { MAX_LAYOUT_SIZE = 32 };

typedef enum {
    PLACE_CENTURY,
    PLACE_YEAR,
    PLACE_MONTH,
    PLACE_DAY,
    PLACE_HOUR,
    PLACE_MINUTE,
    PLACE_SECOND,
    PLACE_MONTH_NAME,
    PLACE_AM_OR_PM,
    PLACE_COUNT
} layout_place;

typedef struct {
    uint8_t model[MAX_LAYOUT_SIZE];  /* The literal bytes, with '0' for each digit. */
    uint8_t limits[MAX_LAYOUT_SIZE]; /* 9 for each digit, and otherwise 0. */
    uint8_t mask[MAX_LAYOUT_SIZE];   /* All ones for each digit and literal byte. */
    uint8_t places[PLACE_COUNT];     /* Where each field starts, or MAX_LAYOUT_SIZE. */
    uint8_t size;                    /* Without the fraction and the zone, which come last. */
    bool has_fraction;
    bool has_zone;
    bool pads; /* A day, month or hour may have one digit. */
} date_layout;

/* Returns false if the pattern is not of that kind. It must have a whole date if `has_date` is set,
 * and otherwise no part of one. */
bool date_layout_init(date_layout *layout, const char *pattern, bool has_date);

static inline bool date_layout_has(const date_layout *layout, layout_place place)
{
    return layout->places[place] < MAX_LAYOUT_SIZE;
}

/* Gives microseconds since 1970, as datetime_read_formatted would. Like the parsers of parse_fast.h
 * it may decline any text, and it may read up to 32 bytes past the end. */
bool date_layout_parse(const date_layout *layout, rowmill_text text, int64_t *out);

#endif
