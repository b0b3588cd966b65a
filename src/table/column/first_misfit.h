/* The first value that keeps a column from the type of its other values. See misfits.h. */
#ifndef TABLE_COLUMN_FIRST_MISFIT_H
#define TABLE_COLUMN_FIRST_MISFIT_H

#include <stdint.h>

typedef enum {
    MISFIT_NONE,     /* There is nothing to tell. */
    MISFIT_WATCHED,  /* The head has left the column typed, and no misfit has come since. */
    MISFIT_UNJUDGED, /* The head has one, and the rest of the head will show what it means. */

    /* The others say what would give the column its type. */
    CURE_CLEAN,
    CURE_SUMMARY_ROW,   /* `clean` skips the row, which has units or totals. */
    CURE_SECOND_HEADER, /* The first row has other text about the columns. */
    CURE_DECIMAL_COMMA,
    CURE_DECIMAL_COMMA_AND_CLEAN,
    CURE_FORMAT,
    CURE_NULL_VALUES, /* The misfits are all one word. */
    CURE_TYPES,       /* Only declaring the column settles it. */
    MISFIT_CURES
} misfit_cure;

/* It has no padding and no pointer, so that it can be serialized as it is. */
typedef struct {
    int64_t line;  /* 0 if it is not known. */
    uint32_t file; /* As an index in the source. */
    uint8_t cure;  /* A misfit_cure. */
    uint8_t type;  /* The type_id of the other values, or string if they are ambiguous. */
    char text[50]; /* It ends in a zero byte. Longer text is cut, and ends in three dots. */
} misfit;

#endif
