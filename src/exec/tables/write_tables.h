/* Writing related tables to a folder, a file for each. */
#ifndef EXEC_TABLES_WRITE_TABLES_H
#define EXEC_TABLES_WRITE_TABLES_H

#include "rowmill/write.h"

/* This is rowmill_scan_write with the option `tables`. It only borrows the output. */
ROWMILL_MUST_CHECK rowmill_status scan_write_tables(rowmill_scan *scan,
                                                    const rowmill_output *output,
                                                    const rowmill_options *options,
                                                    rowmill_error *error);

#endif
