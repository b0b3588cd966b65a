/* Detects how a file quotes and escapes its fields. */
#ifndef FORMATS_CSV_QUOTE_STYLE_H
#define FORMATS_CSV_QUOTE_STYLE_H

#include "formats/csv/detection/layout.h"

/* Changes the quote or escape character of `dialect`, if the options leave it open and the first
 * `size` bytes of the head are more regular that way. Returns true if the text could have been read
 * just as well without the change. */
bool csv_choose_quote_style(const csv_head *head, size_t size, csv_dialect *dialect);

#endif
