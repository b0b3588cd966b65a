/* Detects a file's delimiter and which of its rows is the header. */
#ifndef FORMATS_CSV_DETECT_H
#define FORMATS_CSV_DETECT_H

#include "formats/csv/detection/titles.h"
#include "formats/csv/grammar/settings.h"

/* The delimiters that detection tries. In a tie the earlier one wins, because it is less likely to
 * occur inside values. */
#define CSV_DELIMITERS "\t;|,"

typedef struct {
    csv_sample sample; /* The first rows, as the chosen dialect reads them. */
    csv_titles titles;
    size_t header;        /* The index in the sample of the header, or else of the first row. */
    char other_delimiter; /* A second delimiter that could also be right, or 0. */
} csv_layout;

/* Fills `layout` from `text`, which starts after any lines that skip_rows has skipped. The file's
 * extension only breaks ties. */
void csv_detect_layout(csv_layout *layout, const csv_settings *settings, rowmill_text text,
                       bool ends_file, const char *extension);

#endif
