/* Finds the titles, the header and the columns of a sheet. */
#ifndef FORMATS_XLSX_HEADER_H
#define FORMATS_XLSX_HEADER_H

#include "adapter/open_context.h"
#include "formats/xlsx/format.h"

/* Fills in the sheet from its first rows, and counts the values above its table. */
ROWMILL_MUST_CHECK rowmill_status xlsx_read_header(rowmill_opening *opening, xlsx_format *format,
                                                   xlsx_sheet *sheet, rowmill_error *error);

#endif
