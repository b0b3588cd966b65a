/* Detects whatever the options leave open about a file's dialect and layout. */
#ifndef FORMATS_CSV_DETECT_H
#define FORMATS_CSV_DETECT_H

#include "base/buffer.h"
#include "formats/csv/detection/layout.h"

typedef struct {
    csv_layout layout;
    const char *start;      /* Where the layout's text starts, which is below any top comments. */
    rowmill_text footnotes; /* The lines below the table that are skipped. */
    bool is_free_text;      /* The file is no table, so each line is one value. */

    /* The choices that could have gone another way. */
    csv_dialect rival; /* It fits as well. Its delimiter is 0 if there is none. */
    bool has_header_in_comment;
    bool may_be_one_column;
    bool has_unsplit_first_line; /* There is one column, but spaces would split the other lines. */
    bool may_have_plain_quotes;
} csv_detection;

/* Any widths are allocated from `memory`. Returns false if that runs out. */
ROWMILL_MUST_CHECK bool csv_detect(csv_detection *found, const csv_head *head, arena *memory);

#endif
