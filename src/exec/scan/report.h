/* A scan's figures and warnings. These functions take scan->report_lock themselves, and may be
 * called with or without scan->lock. */
#ifndef EXEC_SCAN_REPORT_H
#define EXEC_SCAN_REPORT_H

#include "exec/scan/scan.h"

/* Zeroes the figures for a new read. The warnings of earlier reads stay. */
void scan_start_report(rowmill_scan *scan);
void scan_count_pass(rowmill_scan *scan);

/* Publishes the figures that the pass has so far. */
void scan_report_figures(rowmill_scan *scan, const read_pass *pass);

/* Every warning of a scan goes through here. Under `strict`, it fails with the warning instead. */
ROWMILL_PRINTF(3, 4)
rowmill_status scan_warn(rowmill_scan *scan, rowmill_error *error, const char *pattern, ...);

/* Passes on the schema's own warnings, and warns of each column that stays text because its values
 * have two possible readings. */
ROWMILL_MUST_CHECK rowmill_status scan_warn_of_schema(rowmill_scan *scan,
                                                      const table_schema *schema,
                                                      rowmill_error *error);

/* Gives the one warning about values outside the rows, if any of them was not expected.
 * `is_cut_short` says that the read stopped at its limit, so the input may have more. */
ROWMILL_MUST_CHECK rowmill_status scan_warn_of_left_out(rowmill_scan *scan,
                                                        const left_out_counts *counts,
                                                        bool is_cut_short, rowmill_error *error);

/* Publishes the figures and the warnings of a pass that has ended, and makes the checks that have
 * to wait until then. The rejects file appears only if all that succeeds. */
ROWMILL_MUST_CHECK rowmill_status scan_conclude_pass(rowmill_scan *scan, read_pass *pass,
                                                     rowmill_error *error);

#endif
