/* A summary of a file's first records, as one dialect reads them. Detection looks at nothing
 * else. */
#ifndef FORMATS_CSV_SAMPLE_H
#define FORMATS_CSV_SAMPLE_H

#include "formats/csv/grammar/record.h"

enum {
    CSV_SAMPLE_ROWS = 64,
    CSV_SAMPLE_COLUMNS = 512 /* Further cells count only towards a row's width. */
};

typedef struct {
    csv_record record;
    size_t filled; /* The number of cells that hold more than spaces. */
    /* A bit for each of the first 64 cells that is a number, date or time. */
    uint64_t numeric_cells;
    bool has_non_year_number; /* A numeric cell is not a year, so it is unlikely to be a name. */
    bool has_repeats;         /* Two adjacent cells hold the same text. */
    bool has_space_after_delimiter; /* A space follows some delimiter. */
    bool has_value_after_delimiter; /* Some delimiter has an unquoted value right after it. */
    bool may_swallow_rows;          /* A quoted cell holds lines that are as wide as this row. */
    bool starts_empty;              /* The row starts with a delimiter. */
    bool ends_empty;                /* The row ends in a delimiter. */
    bool follows_blank;             /* The line before it is blank. */
    int64_t blanks_before;          /* The number of blank lines anywhere above the row. */
} csv_sample_row;

typedef struct {
    csv_dialect dialect;
    csv_sample_row rows[CSV_SAMPLE_ROWS]; /* Blank rows and comments are left out. */
    size_t count;
} csv_sample;

/* Fills `sample` from the complete records at the start of `text`, to which it keeps pointers. */
void csv_take_sample(csv_sample *sample, const csv_dialect *dialect, rowmill_text text,
                     bool ends_file);

/* Whether the row is well formed and has this width, or one empty field more. */
static inline bool csv_row_fits(const csv_sample_row *row, size_t width)
{
    return row->record.kind == CSV_FIELDS &&
           (row->record.width == width || (row->record.width == width + 1 && row->ends_empty));
}

/* Counts the rows from `first` on that are as wide as row `first`, allowing for a trailing
 * delimiter. */
size_t csv_count_same_width(const csv_sample *sample, size_t first);

#endif
