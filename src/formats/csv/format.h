/* What opening a CSV file settles, for all who then parse it. */
#ifndef FORMATS_CSV_FORMAT_H
#define FORMATS_CSV_FORMAT_H

#include "base/buffer.h"
#include "formats/csv/record.h"
#include "rowmill/adapter.h"

typedef struct {
    csv_dialect dialect;
    rowmill_text *names; /* Distinct and not empty. */
    size_t width;
    bool pads_rows;
    bool has_trailing_delimiter; /* A row may end in one empty field too many. */
    bool has_multiline_fields;   /* Among the first records. */
    int64_t footer_lines;
    arena memory;
} csv_format;

#endif
