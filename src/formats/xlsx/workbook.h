/* Reads what all the sheets of a workbook share. */
#ifndef FORMATS_XLSX_WORKBOOK_H
#define FORMATS_XLSX_WORKBOOK_H

#include "adapter/open_context.h"
#include "formats/xlsx/format.h"

/* Lists the sheets that have cells, and reads the styles and the shared strings. */
ROWMILL_MUST_CHECK rowmill_status xlsx_read_workbook(rowmill_opening *opening, xlsx_format *format,
                                                     rowmill_error *error);

#endif
