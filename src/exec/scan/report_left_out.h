/* The part of a scan's report that accounts for the values outside the rows. */
#ifndef EXEC_SCAN_REPORT_LEFT_OUT_H
#define EXEC_SCAN_REPORT_LEFT_OUT_H

#include "exec/scan/scan.h"

/* Publishes the counts of a pass that has ended. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool scan_publish_left_out(rowmill_scan *scan, const left_out_counts *counts);

/* Writes the warning about those values that nobody asked to leave out, and nothing if there are
 * none. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool describe_left_out(const scan_config *config, const left_out_counts *counts,
                                          bool is_cut_short, byte_buffer *warning);

#endif
