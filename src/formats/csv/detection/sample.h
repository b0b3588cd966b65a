/* A summary of a file's first records, as one dialect reads them. */
#ifndef FORMATS_CSV_SAMPLE_H
#define FORMATS_CSV_SAMPLE_H

#include "formats/csv/grammar/record.h"

enum {
    CSV_SAMPLE_ROWS = 64,
    CSV_SAMPLE_COLUMNS = 512 /* Further cells count only towards a row's width. */
};

/* A bit for each of the first 64 cells, or columns, that is of a kind. See csv_cell_kind. */
typedef struct {
    uint64_t words;
    uint64_t values;
    uint64_t numbers;  /* These are among the values. */
    uint64_t years;    /* These are among the numbers. */
    uint64_t decimals; /* So are these. */
} csv_kinds;

typedef struct {
    csv_record record;
    size_t filled; /* The number of cells that hold more than spaces. */
    size_t miscut; /* The number of cells of which csv_is_miscut is true. */
    csv_kinds kinds;
    bool has_repeats;               /* Two adjacent cells hold the same text. */
    bool has_space_after_delimiter; /* A space follows some delimiter. */
    bool has_value_after_delimiter; /* Some delimiter has an unquoted value right after it. */
    bool may_swallow_rows;          /* A quoted cell holds lines that are as wide as this row. */
    bool starts_quoted;
    bool starts_empty;     /* The first cell is empty. */
    bool ends_empty;       /* The row ends in a delimiter. */
    bool follows_blank;    /* The line before it is blank. */
    int64_t blanks_before; /* The number of blank lines anywhere above the row. */
} csv_sample_row;

typedef struct {
    csv_dialect dialect;
    csv_sample_row rows[CSV_SAMPLE_ROWS]; /* Blank rows and comments are left out. */
    size_t count;
} csv_sample;

/* Adds the complete records at the start of `text` to `sample`, which keeps pointers to them. */
void csv_extend_sample(csv_sample *sample, rowmill_text text, bool ends_file);

/* Returns the text of one cell of a sampled row. */
rowmill_text csv_sample_cell(const csv_sample *sample, size_t row, size_t column);

/* Returns the kinds that nearly all the filled cells of each column have, from row `first` on. */
csv_kinds csv_column_kinds(const csv_sample *sample, size_t first);

/* Whether the row is well formed and has this width, or one empty field more. */
static inline bool csv_row_fits(const csv_sample_row *row, size_t width)
{
    return row->record.kind == CSV_FIELDS &&
           (row->record.width == width || (row->record.width == width + 1 && row->ends_empty));
}

/* Whether `row` is as wide as `model`, allowing for a trailing delimiter in either. */
static inline bool csv_rows_agree(const csv_sample_row *model, const csv_sample_row *row)
{
    return csv_row_fits(row, model->record.width) ||
           (row->record.width > 1 && csv_row_fits(model, row->record.width));
}

/* Counts the rows from `first` on that agree with row `first`. */
size_t csv_count_same_width(const csv_sample *sample, size_t first);

#endif
