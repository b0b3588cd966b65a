/* The shapes of a file's first records under one dialect: all that detection looks at. */
#ifndef FORMATS_CSV_SAMPLE_H
#define FORMATS_CSV_SAMPLE_H

#include "formats/csv/record.h"

enum {
    CSV_SAMPLE_ROWS = 64,
    CSV_SAMPLE_COLUMNS = 512 /* Cells beyond these count only towards the width. */
};

typedef struct {
    csv_record record;
    size_t filled;                  /* Cells with more than spaces. */
    uint64_t numeric_cells;         /* Which of the first 64 cells are numbers, dates or times. */
    bool has_non_year_number;       /* Some figure is no year, which could name a column. */
    bool has_repeats;               /* Two neighbours hold the same text. */
    bool has_space_after_delimiter; /* A space follows some delimiter. */
    bool has_value_after_delimiter; /* An unquoted value follows some delimiter at once. */
    bool starts_empty;              /* It starts with a delimiter. */
    bool ends_empty;                /* It ends in a delimiter. */
    bool follows_blank;             /* The line before it is blank. */
    int64_t blanks_before;          /* In the whole sample. */
} csv_sample_row;

typedef struct {
    csv_dialect dialect;
    csv_sample_row rows[CSV_SAMPLE_ROWS]; /* Without blank rows and comments. */
    size_t count;
} csv_sample;

void csv_take_sample(csv_sample *sample, const csv_dialect *dialect, rowmill_text text,
                     bool ends_file);

/* Whether the row is well formed and has this width, or one empty field more. */
static inline bool csv_row_fits(const csv_sample_row *row, size_t width)
{
    return row->record.kind == CSV_FIELDS &&
           (row->record.width == width || (row->record.width == width + 1 && row->ends_empty));
}

/* How many rows from `first` on have the width of that one, trailing delimiters aside. */
size_t csv_count_same_width(const csv_sample *sample, size_t first);

#endif
