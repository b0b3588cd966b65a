/* Says what a cell looks like. Detection needs no more than that, so the text need not be valid. */
#ifndef FORMATS_CSV_CELL_H
#define FORMATS_CSV_CELL_H

#include "formats/csv/grammar/record.h"

typedef enum {
    CELL_EMPTY,
    CELL_MISSING, /* A usual spelling of null, such as NA. */
    CELL_WORD,    /* Any other text, which could be a name. */

    /* The remaining kinds are values. */
    CELL_YEAR,
    CELL_INTEGER,
    CELL_DECIMAL,
    CELL_DATE,   /* Also a time, a range and other digits with marks between them. */
    CELL_LITERAL /* A boolean, a URL or a mail address. */
} csv_cell_kind;

csv_cell_kind csv_classify_cell(rowmill_text cell);

/* Whether a cell suggests that its row was cut in the wrong places, because it still holds
 * something that separates fields. */
bool csv_is_miscut(const csv_dialect *dialect, csv_field field, csv_cell_kind kind);

/* Whether the text has a time such as 10:30:00 anywhere, as a line of a log does. */
bool csv_has_time_of_day(rowmill_text text);

/* Whether a line only underlines the one above, as ---- ---- does. */
bool csv_is_rule(rowmill_text line);

static inline bool csv_is_value(csv_cell_kind kind)
{
    return kind >= CELL_YEAR;
}

/* Whether `byte` is one of the bytes of `set`. */
static inline bool csv_is_any_of(char byte, const char *set)
{
    return byte != '\0' && strchr(set, byte) != NULL;
}

#endif
