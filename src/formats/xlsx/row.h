/* Splits a row of a sheet into its cells. A row lists only the cells that are in use:
 *
 *     <row r="7">
 *       <c r="A7" t="s"><v>12</v></c>                     shared string 12
 *       <c r="C7" s="2"><f>B1+1</f><v>45352</v></c>       a formula and its result, in style 2
 *     </row>
 */
#ifndef FORMATS_XLSX_ROW_H
#define FORMATS_XLSX_ROW_H

#include "formats/xlsx/format.h"

typedef enum {
    CELL_NUMBER,
    CELL_SHARED_STRING,
    CELL_STRING,
    CELL_BOOL,
    CELL_ISO_DATE,
    CELL_ERROR,
    CELL_UNCALCULATED, /* A formula without a result. */
    CELL_UNKNOWN
} cell_type;

typedef struct {
    rowmill_text text; /* It is valid until xml_release_text. */
    uint32_t column;   /* From 0. */
    uint32_t style;
    cell_type type;
    bool is_formula;
} xlsx_cell;

/* A zeroed struct is ready for the first row. */
typedef struct {
    const char *start;
    int64_t number;   /* From 1. A row that does not state it has that of the row before, plus 1. */
    bool is_numbered; /* It states its number. */
    ARRAY_OF(xlsx_cell) cells; /* Those without a value or a formula are left out. */
    uint32_t next_column;
    byte_buffer text;
} xlsx_row;

/* Returns the number that the latest start tag states, or 0. */
int64_t xlsx_stated_row_number(const xml_tokenizer *tokenizer);

/* Reads the row whose start tag is the latest token. Returns XML_END, XML_CUT or XML_FAULT. */
xml_token xlsx_read_row(xml_tokenizer *tokenizer, xlsx_row *row);

void xlsx_row_free(xlsx_row *row);

/* Writes the letters of a column, such as "AB", into `out`, and returns their start. */
const char *xlsx_column_letters(size_t column, char out[4]);

#endif
