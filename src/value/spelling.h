/* A spelling is one way of writing numbers or dates. Some text can be read in two: 1,234 may have a
 * thousands separator or a decimal comma, and 01/02/2024 may have the day or the month first. The
 * options, and the other values of the column, decide which is meant. */
#ifndef VALUE_SPELLING_H
#define VALUE_SPELLING_H

#include <stdbool.h>
#include <stdint.h>

/* The byte that separates a file's fields, or 0 if it has none. It is a hint: files with semicolons
 * often have decimal commas. */
typedef uint8_t field_separator;
enum { SEPARATED_BY_COMMAS = ',', SEPARATED_BY_SEMICOLONS = ';' };

/* Which values decide a spelling. In a scan of several files it is those of the current file. */
typedef enum {
    WHOLE_COLUMN,  /* There is one file. */
    FILE_PRESUMED, /* The file's spelling is not known yet, but 2.5 may be read without it. */
    FILE_UNKNOWN,  /* It is not known yet, and every number with a mark needs it. */
    FILE_KNOWN     /* It is in `ruled_out`. */
} spelling_scope;

/* The spellings, as bits. */
enum {
    SPELLED_POINT = 1, /* 1,234.5 */
    SPELLED_COMMA = 2, /* 1.234,5 */
    SPELLED_DAY_FIRST = 4,
    SPELLED_MONTH_FIRST = 8,
    SPELLED_BY_FORMAT = 16, /* As date_format or timestamp_format says. */
    NUMBER_SPELLINGS = SPELLED_POINT | SPELLED_COMMA,
    ORDER_SPELLINGS = SPELLED_DAY_FIRST | SPELLED_MONTH_FIRST
};

/* How a column's numbers and dates may be written. A zeroed struct allows every spelling. */
typedef struct {
    const char *date_format;      /* A strptime pattern, or NULL. */
    const char *timestamp_format; /* The same, or a name such as epoch_ms. */
    char decimal_mark;            /* '.' or ',' if an option sets it, and otherwise 0. */
    char thousands[5]; /* One UTF-8 character if an option sets it, and otherwise empty. */
    field_separator separator;
    uint8_t scope;      /* A spelling_scope. */
    bool needs_offset;  /* The column's zone is not UTC, so each time must state its offset. */
    bool is_clean;      /* The spellings of clean.h are allowed too. */
    uint16_t ruled_out; /* The spellings that other values of the column contradict. */
} spelling;

#endif
