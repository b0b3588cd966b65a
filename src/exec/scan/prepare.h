/* The steps that come before a scan's first read. Each does nothing if it has succeeded before. */
#ifndef EXEC_SCAN_PREPARE_H
#define EXEC_SCAN_PREPARE_H

#include "exec/scan/scan.h"

/* Chooses the members of archives, and adds up the sizes of the inputs. */
ROWMILL_MUST_CHECK rowmill_status scan_list_inputs(rowmill_scan *scan, rowmill_error *error);

/* Lists the inputs, chooses the adapter, and makes scan->binding with its head schema. */
ROWMILL_MUST_CHECK rowmill_status scan_prepare(rowmill_scan *scan, rowmill_error *error);

#endif
