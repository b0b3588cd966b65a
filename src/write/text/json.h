/* Cells as JSON. page.h says what these functions take and return. */
#ifndef WRITE_TEXT_JSON_H
#define WRITE_TEXT_JSON_H

#include "write/text/cells.h"
#include "write/text/page.h"

/* Puts a list that is not null. */
char *json_put_array(byte_buffer *page, char *out, const text_cells *list, int64_t index);

/* Puts a row as an object, and ends the line. */
char *json_put_line(byte_buffer *page, char *out, const text_cells *rows, int64_t row);

#endif
