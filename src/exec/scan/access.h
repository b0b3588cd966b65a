/* Entering a scan from a public function. Two kinds of caller would wait for ever, and get
 * ROWMILL_MISUSE instead: a callback that runs under the scan's lock, and a child process that was
 * forked while the scan was in use. Such a child has the locks, but not the threads that hold them.
 *
 * These functions are called without scan->lock, except for scan_unlock and the checks. */
#ifndef EXEC_SCAN_ACCESS_H
#define EXEC_SCAN_ACCESS_H

#include "exec/scan/scan.h"

/* Marks the scan as in use, and holds a reference to it, until scan_end_use. A stream does this for
 * as long as it lives. */
ROWMILL_MUST_CHECK rowmill_status scan_begin_use(rowmill_scan *scan, rowmill_error *error);
void scan_end_use(rowmill_scan *scan);

/* Fails if this process was forked while the scan was in use. What was using the scan can then be
 * neither continued nor freed. */
ROWMILL_MUST_CHECK rowmill_status scan_check_process(const rowmill_scan *scan,
                                                     rowmill_error *error);

/* Fails if `schema`, which may be NULL, is nested too deep for the calling thread. The thread that
 * inferred it may have had a larger stack. */
ROWMILL_MUST_CHECK rowmill_status scan_check_stack(const table_schema *schema,
                                                   rowmill_error *error);

/* Takes scan->lock, and checks the stack for the scan's schemas. The scan is in use meanwhile. */
ROWMILL_MUST_CHECK rowmill_status scan_lock(rowmill_scan *scan, rowmill_error *error);
void scan_unlock(rowmill_scan *scan);

#endif
