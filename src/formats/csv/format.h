/* What csv_open finds out about a file. It does not change afterwards, so all workers read it
 * without a lock. */
#ifndef FORMATS_CSV_FORMAT_H
#define FORMATS_CSV_FORMAT_H

#include "adapter/row_detection/row_tables.h"
#include "base/buffer.h"
#include "formats/csv/grammar/record.h"
#include "rowmill/adapter.h"

/* What happens to a line without values. */
typedef enum {
    CSV_SKIP_BLANK_ROWS,
    CSV_WARN_OF_BLANK_ROWS, /* They are skipped, though they may be nulls of the only column. */
    CSV_KEEP_BLANK_ROWS
} csv_blank_rows;

/* Which of the checks of quoting.h apply to the file's records. */
typedef struct {
    bool swallowed_rows;
    bool stray_quotes;
    bool uses_quoting; /* A field in the head is quoted, so every stray quote is suspect. */
} csv_quote_checks;

/* What is needed to recognize the header where it occurs again, as it does in files that were
 * joined. One cell is compared first, so that an ordinary row costs one comparison of words. */
typedef struct {
    rowmill_text *cells; /* As written, without outer quotes. NULL if copies are read as rows. */
    size_t count;
    size_t probe;        /* The index of the cell that is compared first. */
    uint64_t probe_word; /* Its first eight bytes, or fewer. */
    uint64_t probe_mask; /* The bits of `probe_word` that hold them. */
} csv_header_cells;

typedef struct {
    csv_dialect dialect;
    rowmill_text *names;         /* The column names, which are distinct and not empty. */
    size_t width;                /* The number of columns. */
    bool pads_rows;              /* Short rows are filled with nulls. */
    bool has_trailing_delimiter; /* A row may end in one extra, empty field. */
    bool has_multiline_fields;   /* A field in the sample contains a line end. */
    bool is_only_header;         /* The file has no rows. */
    bool skips_totals;           /* `clean` skips the last row if it holds totals. */
    int64_t footer_lines;        /* How many lines to skip at the end of the file. */
    uint64_t value_columns;      /* A bit for each of the first 64 that holds numbers or dates. */
    row_tables tables;
    size_t split_index; /* Of the column that `split_by` names, or `width`. */
    csv_header_cells header;
    csv_blank_rows blank_rows;
    csv_quote_checks checks;
    arena memory; /* Owns the names, the header and what the dialect points to. */
} csv_format;

#endif
