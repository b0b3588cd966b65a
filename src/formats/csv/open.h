/* The adapters' `open` and `close` callbacks, which make and free a csv_format. */
#ifndef FORMATS_CSV_OPEN_H
#define FORMATS_CSV_OPEN_H

#include "rowmill/adapter.h"

rowmill_status csv_open(rowmill_opening *opening, void **opened, rowmill_error *error);
rowmill_status csv_open_fixed(rowmill_opening *opening, void **opened, rowmill_error *error);
void csv_close(void *opened);

#endif
