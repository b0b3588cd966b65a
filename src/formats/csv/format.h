/* What csv_open finds out about a file. It does not change afterwards, so all workers read it
 * without a lock. */
#ifndef FORMATS_CSV_FORMAT_H
#define FORMATS_CSV_FORMAT_H

#include "base/buffer.h"
#include "formats/csv/record.h"
#include "rowmill/adapter.h"

typedef struct {
    csv_dialect dialect;
    rowmill_text *names;         /* The column names, which are distinct and not empty. */
    size_t width;                /* The number of columns. */
    bool pads_rows;              /* Short rows are filled with nulls. */
    bool has_trailing_delimiter; /* A row may end in one extra, empty field. */
    bool has_multiline_fields;   /* A field in the sample contains a line end. */
    int64_t footer_lines;        /* How many lines to skip at the end of the file. */
    arena memory;                /* Owns the names and the comment prefix. */
} csv_format;

#endif
