/* Applying the options `survey` and `partition`, which another process has made. */
#ifndef EXEC_SCAN_PARTITION_LOAD_H
#define EXEC_SCAN_PARTITION_LOAD_H

#include "exec/scan/scan.h"

/* Gives a scan that has its first binding the full schema of its surveys, if it has any. It then
 * restricts the scan to its partition, if it has one. */
ROWMILL_MUST_CHECK rowmill_status scan_load_partition(rowmill_scan *scan, rowmill_error *error);

#endif
