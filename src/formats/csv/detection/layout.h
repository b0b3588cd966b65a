/* Where a file's titles, header and rows are, as one dialect reads it. */
#ifndef FORMATS_CSV_LAYOUT_H
#define FORMATS_CSV_LAYOUT_H

#include "formats/csv/detection/header.h"
#include "formats/csv/detection/titles.h"
#include "formats/csv/grammar/settings.h"

/* The part of a file's head that detection looks at. */
typedef struct {
    const csv_settings *settings;
    rowmill_text text; /* It starts after the lines that are known to be skipped. */
    bool ends_file;
    const char *extension;
} csv_head;

typedef struct {
    csv_sample sample; /* The first rows, without those in `after_header`. */
    csv_titles titles;
    size_t first; /* The index in the sample of the header, or else of the first row. */
    csv_header_verdict verdict;
    bool has_header;
    bool lacks_first_name; /* The header names every column but the first. */
    /* The lines between the header and the rows that are skipped. The rows start at its end. */
    rowmill_text after_header;
    bool is_cut_short; /* The head ends before the rows start. */
} csv_layout;

void csv_lay_out(csv_layout *layout, const csv_head *head, const csv_dialect *dialect);

/* Returns the index in the sample of the first row of data. */
static inline size_t csv_first_data_row(const csv_layout *layout)
{
    return layout->first + layout->has_header;
}

static inline const char *csv_rows_start(const csv_layout *layout)
{
    return layout->after_header.data + layout->after_header.size;
}

#endif
