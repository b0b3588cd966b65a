/* The rejects file normally appears when a pass has been concluded. A writer can still fail after
 * that, as it does on a warning of its own under `strict`, so it holds the file back until its own
 * output is complete. These functions take scan->report_lock themselves. */
#ifndef EXEC_SCAN_HELD_REJECTS_H
#define EXEC_SCAN_HELD_REJECTS_H

#include "exec/pass/rejects_file.h"
#include "rowmill/rowmill.h"

/* Holds may nest. Each must be ended by scan_release_rejects. */
void scan_hold_rejects(rowmill_scan *scan);

/* Ending the last hold commits the file of the latest pass, or discards it. */
ROWMILL_MUST_CHECK rowmill_status scan_release_rejects(rowmill_scan *scan, bool commits,
                                                       rowmill_error *error);

/* Commits the file of a pass that has succeeded, or takes it over if there is a hold. */
ROWMILL_MUST_CHECK rowmill_status scan_finish_rejects(rowmill_scan *scan, rejects_report *rejects,
                                                      rowmill_error *error);

/* Gives `on_reject` the entries of the pass that was concluded last. Call it when a read has
 * succeeded, and no further pass will follow. */
ROWMILL_MUST_CHECK rowmill_status scan_deliver_rejects(rowmill_scan *scan, rowmill_error *error);

#endif
