/* A spelling is one way of writing numbers or dates. Some text can be read in two: 1,234 may have a
 * thousands separator or a decimal comma, and 01/02/2024 may have the day or the month first. The
 * options, and the other values of the column, decide which is meant. */
#ifndef VALUE_SPELLING_H
#define VALUE_SPELLING_H

#include <stdbool.h>
#include <stdint.h>

/* A file's separator is a hint: files with semicolons often have decimal commas. */
typedef enum { SEPARATED_OTHERWISE, SEPARATED_BY_COMMAS, SEPARATED_BY_SEMICOLONS } field_separator;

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
    const char *date_format; /* Each format is a strptime pattern, or NULL. */
    const char *timestamp_format;
    char decimal_mark;  /* '.' or ',' if an option sets it, and otherwise 0. */
    char thousands[5];  /* One UTF-8 character if an option sets it, and otherwise empty. */
    uint8_t separator;  /* The file's field_separator. */
    bool needs_offset;  /* The column's zone is not UTC, so each time must state its offset. */
    uint16_t ruled_out; /* The spellings that other values of the column contradict. */
} spelling;

#endif
