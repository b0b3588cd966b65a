/* Lists the delimiters that are worth trying on a file. */
#ifndef FORMATS_CSV_DELIMITERS_H
#define FORMATS_CSV_DELIMITERS_H

#include "base/text.h"

/* In a tie the earlier one wins, because it is less likely to occur inside values. */
#define CSV_USUAL_DELIMITERS "\t;|,"

typedef struct {
    rowmill_text items[12];
    size_t count;
} csv_delimiter_list;

/* Returns the usual delimiters that occur in `text`, and then the runs of symbols, such as :: or §,
 * that occur in most of its first lines. */
csv_delimiter_list csv_list_delimiters(rowmill_text text);

bool csv_is_usual_delimiter(rowmill_text delimiter);

#endif
