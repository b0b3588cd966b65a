/* The steps that come before a scan's first read. Each does nothing if it has succeeded before. */
#ifndef EXEC_SCAN_PREPARE_H
#define EXEC_SCAN_PREPARE_H

#include "exec/scan/scan.h"

/* Chooses the members of archives, and adds up the sizes of the inputs. */
ROWMILL_MUST_CHECK rowmill_status scan_list_inputs(rowmill_scan *scan, rowmill_error *error);

/* Lists the inputs, chooses the adapter, and makes scan->binding with its head schema. */
ROWMILL_MUST_CHECK rowmill_status scan_prepare(rowmill_scan *scan, rowmill_error *error);

/* Call this first if rows are wanted as soon as they arrive. Where a pipe pauses, the head and the
 * sample then end, and so does each batch. */
void scan_heed_pauses(rowmill_scan *scan);

#endif
