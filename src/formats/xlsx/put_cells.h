/* Puts the cells of a sheet into the columns of its table. */
#ifndef FORMATS_XLSX_PUT_CELLS_H
#define FORMATS_XLSX_PUT_CELLS_H

#include "adapter/sink.h"
#include "formats/xlsx/row.h"

typedef struct {
    const xlsx_format *format;
    rowmill_sink *sink;
    const xlsx_sheet *sheet;
    column *parent;      /* The builder's row or, among related tables, a list's item. */
    size_t split_column; /* The one that `split_by` names, or the sheet's `end_named`. */
    ARRAY_OF(column *)
    fields; /* By the column of the sheet. They are NULL until they are needed. */
} xlsx_table;

/* Makes the columns that the top of the sheet has shown. Returns false if memory runs out. Free the
 * table even then. */
ROWMILL_MUST_CHECK bool xlsx_table_init(xlsx_table *table, const xlsx_format *format,
                                        const xlsx_sheet *sheet, rowmill_sink *sink);
void xlsx_table_free(xlsx_table *table);

/* Fills and ends the open row, or rejects it. Its record ends at `end`. */
ROWMILL_MUST_CHECK rowmill_status xlsx_put_row(xlsx_table *table, const xlsx_row *row,
                                               const char *end);

#endif
