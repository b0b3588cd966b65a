/* Narrowing a scan to the columns and rows that a query engine has pushed down. */
#ifndef EXEC_SCAN_NARROW_H
#define EXEC_SCAN_NARROW_H

#include "exec/scan/scan.h"

/* Makes a binding for the scan's options combined with `hints`, as rowmill_scan_stream_narrowed
 * describes them. Its stream schema is derived from the scan's, which must exist. The caller frees
 * `*narrowed`, which is NULL if the hints cannot be applied without changing the result. */
ROWMILL_MUST_CHECK rowmill_status scan_narrow(rowmill_scan *scan, const rowmill_options *hints,
                                              plan_binding **narrowed, rowmill_error *error);

#endif
