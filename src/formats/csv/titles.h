/* Telling title lines from the header. Skipping a line loses it, so doubt means no titles. */
#ifndef FORMATS_CSV_TITLES_H
#define FORMATS_CSV_TITLES_H

#include "formats/csv/sample.h"

typedef struct {
    size_t table;    /* The sample's row at which a table seems to start. */
    bool is_evident; /* That row is a header, and all above it are titles. */
    bool is_likely;  /* What is above it at least looks like a title. */
} csv_titles;

/* The sample has a row. */
csv_titles csv_find_titles(const csv_sample *sample);

/* Whether the row holds amounts or a time of day, and has no word above any column of figures. */
bool csv_looks_like_data(const csv_sample *sample, size_t row);

#endif
