/* Tells title lines, such as a report's name and date, from the header below them. A skipped line
 * is lost, so lines are skipped only when they are certain to be titles. */
#ifndef FORMATS_CSV_TITLES_H
#define FORMATS_CSV_TITLES_H

#include "formats/csv/detection/sample.h"

/* How sure it is that the rows above the table are titles. */
typedef enum {
    CSV_TITLES_UNLIKELY,
    CSV_TITLES_LIKELY, /* They look like titles, but not enough to be skipped. */
    CSV_TITLES_CERTAIN /* The table starts with a header, and the rows above it are skipped. */
} csv_title_confidence;

typedef struct {
    size_t table_start; /* The row of the sample at which the table seems to start. */
    csv_title_confidence confidence;
    bool may_be_table; /* Several of the titles have the same width, as a table's rows do. */
} csv_titles;

/* Finds where the table starts. The sample must have at least one row. */
csv_titles csv_find_titles(const csv_sample *sample);

#endif
