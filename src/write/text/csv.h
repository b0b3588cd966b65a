/* Rows as CSV. page.h says what these functions take and return. */
#ifndef WRITE_TEXT_CSV_H
#define WRITE_TEXT_CSV_H

#include "write/text/cells.h"
#include "write/text/page.h"

typedef struct {
    const text_schema *schema;
    byte_buffer *page;
    byte_buffer *cell; /* Holds a cell that may need quotes. */
    text_counts *counts;
} csv_printer;

/* Both put nothing if there are no columns. */
char *csv_put_header(const csv_printer *printer, char *out);
char *csv_put_row(const csv_printer *printer, char *out, const text_cells *rows, int64_t row);

#endif
