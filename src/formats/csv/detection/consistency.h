/* Scores a dialect by how consistent a table it makes of the sample. */
#ifndef FORMATS_CSV_CONSISTENCY_H
#define FORMATS_CSV_CONSISTENCY_H

#include "formats/csv/detection/layout.h"

typedef struct {
    double score;     /* 0 if the dialect makes no table. A higher score is better. */
    double fitting;   /* The share of the rows that have the table's width. */
    size_t width;     /* The number of columns. */
    bool fails;       /* Reading would end in an error within the sample. */
    bool is_doubtful; /* The lines could just as well be single values. */
} csv_consistency;

csv_consistency csv_measure_consistency(const csv_layout *layout, const csv_head *head);

/* Returns the delimiter that a file's extension stands for, or 0. */
char csv_delimiter_of_extension(const char *extension);

#endif
