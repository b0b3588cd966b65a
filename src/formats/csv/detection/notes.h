/* Finds the text in a file that is not its table: comments, notes below it, or all of it. */
#ifndef FORMATS_CSV_NOTES_H
#define FORMATS_CSV_NOTES_H

#include "formats/csv/detection/layout.h"

/* Returns the end of the lines at the top of `text` that start with # or are blank. */
const char *csv_skip_top_comments(rowmill_text text);

/* `layout` is that of the text below such lines, which start at `top`. Returns where the table
 * starts, since the last of them may be its header or its rows. */
const char *csv_reclaim_comments(const csv_layout *layout, const char *top, const char *end);

/* Whether lines among the sampled rows start with #, and none of them has the table's width. */
bool csv_has_comments_among_rows(const csv_layout *layout);

/* Returns the notes at the end of a head that holds the whole file, which may be empty. They follow
 * a blank line, hold no values and do not have the table's width. */
rowmill_text csv_find_footnotes(const csv_layout *layout, const csv_head *head);

/* Whether the lines of the head are sentences or log entries, and the first is no column's name. */
bool csv_is_free_text(const csv_head *head);

#endif
