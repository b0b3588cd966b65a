/* What the regex adapter has found out about one file. All workers share it, and it does not change
 * after `open`. */
#ifndef FORMATS_REGEX_FORMAT_H
#define FORMATS_REGEX_FORMAT_H

#include "adapter/row_detection/row_tables.h"
#include "formats/regex/presets.h"

enum { MAX_PRESET_NAME = 16 };

typedef struct {
    regex *pattern;
    const log_layout *layout;     /* NULL for a user's pattern. */
    char preset[MAX_PRESET_NAME]; /* The layout's name. */
    bool is_detected;             /* The preset was not asked for. */
    bool is_multiline;
    bool has_no_columns;   /* The file is blank, so its layout is unknown. */
    int64_t year;          /* Of the first date that lacks one, or 0. */
    regex *combining_mark; /* NULL for a preset, whose groups end at ASCII characters. */
    row_tables tables;
} regex_format;

#endif
