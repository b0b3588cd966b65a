/* Telling title lines from the header. Skipping a line loses it, so doubt means no titles. */
#ifndef FORMATS_CSV_TITLES_H
#define FORMATS_CSV_TITLES_H

#include "formats/csv/sample.h"

/* How sure it is that the rows above the table are titles. */
typedef enum {
    CSV_TITLES_UNLIKELY,
    CSV_TITLES_LIKELY, /* They look like titles, but not enough to be skipped. */
    CSV_TITLES_CERTAIN /* The table starts with a header, and the rows above it are skipped. */
} csv_title_confidence;

typedef struct {
    size_t table_start; /* The row of the sample at which the table seems to start. */
    csv_title_confidence confidence;
} csv_titles;

/* The sample has a row. */
csv_titles csv_find_titles(const csv_sample *sample);

/* Whether the row holds amounts or a time of day, and has no word above any column of figures. */
bool csv_looks_like_data(const csv_sample *sample, size_t row);

#endif
