/* Turns the text of a cell into the value that a spreadsheet means by it. */
#ifndef FORMATS_XLSX_CELL_VALUE_H
#define FORMATS_XLSX_CELL_VALUE_H

#include "formats/xlsx/row.h"
#include "value/print.h"

typedef enum {
    CELL_IS_VALUE,
    CELL_IS_NO_DATE,  /* It has the format of a date that cannot be, so the value is its number. */
    CELL_IS_NO_VALUE, /* It is an error, or a formula without a result. The value is its text. */
    CELL_IS_MALFORMED /* The value is its text. */
} cell_outcome;

/* A time of day or a duration is text, which is written to `spare`. Any other text has the padding
 * that a put needs. */
cell_outcome xlsx_cell_value(const xlsx_format *format, const xlsx_cell *cell, rowmill_value *value,
                             char spare[PRINT_CAPACITY]);

/* Whether each cell of the row is empty text. */
bool xlsx_row_is_blank(const xlsx_format *format, const xlsx_row *row);

/* Whether the row has a label such as "Total", and otherwise only numbers. */
bool xlsx_row_is_totals(const xlsx_format *format, const xlsx_row *row);

#endif
