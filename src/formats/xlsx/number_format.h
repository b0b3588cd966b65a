/* A workbook stores a date as a number of days. Only the cell's number format tells the two apart.
 */
#ifndef FORMATS_XLSX_NUMBER_FORMAT_H
#define FORMATS_XLSX_NUMBER_FORMAT_H

#include "base/text.h"

typedef enum {
    MEANS_NUMBER,
    MEANS_DATE,
    MEANS_TIME, /* Of day. */
    MEANS_TIMESTAMP,
    MEANS_DURATION /* Its hours go on past 24, as in [h]:mm. */
} number_meaning;

/* For a format that the workbook does not define, because the standard does. */
number_meaning xlsx_built_in_meaning(uint32_t id);

/* For a code such as "d-mmm-yy" or "#,##0.00". */
number_meaning xlsx_code_meaning(rowmill_text code);

#endif
