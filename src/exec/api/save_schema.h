/* The option `save_schema`. It needs no lock. */
#ifndef EXEC_API_SAVE_SCHEMA_H
#define EXEC_API_SAVE_SCHEMA_H

#include "exec/scan/scan.h"

/* If the option is set, saves what users see of `schema`, with which a read has succeeded. */
ROWMILL_MUST_CHECK rowmill_status scan_save_schema(const rowmill_scan *scan,
                                                   const table_schema *schema,
                                                   rowmill_error *error);

#endif
