/* Finding which of the presets' layouts a file has. */
#ifndef FORMATS_REGEX_DETECT_H
#define FORMATS_REGEX_DETECT_H

#include "formats/regex/presets.h"

/* How a layout fits the first lines of a file that are not blank. */
typedef struct {
    const log_layout *layout; /* NULL if no layout matches any line. */
    size_t lines;             /* How many were tried. */
    size_t indented_lines;    /* How many of those start with a space or a tab. */
    size_t records;           /* How many of all start a record. */
    size_t whole_records;     /* How many of those match every part. */
    size_t preamble_lines;    /* How many precede the first record. */
    size_t preamble_bytes;
} layout_fit;

/* Tries the layouts of `preset`, or all of them if that is NULL. If every line fits `likely`, which
 * may be NULL, no others are tried. */
ROWMILL_MUST_CHECK rowmill_status log_find_layout(rowmill_text head, const char *preset,
                                                  const log_layout *likely, layout_fit *best,
                                                  rowmill_error *error);

/* The adapter's `recognize`. */
int log_recognize(rowmill_text head);

#endif
