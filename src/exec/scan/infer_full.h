/* The full schema, which a pass has once it has seen all that the scan reads. */
#ifndef EXEC_SCAN_INFER_FULL_H
#define EXEC_SCAN_INFER_FULL_H

#include "exec/scan/scan.h"

/* Returns the settings of a pass over the whole scan, from the widest schema that is known. */
pass_settings scan_full_pass_settings(const rowmill_scan *scan, pass_purpose purpose);

/* Concludes a pass under `binding` that has seen everything, and keeps its schema as the full one
 * if it can be trusted. It sets `is_outdated` if a name has changed its meaning on the way, so that
 * the rows must be read again. */
ROWMILL_MUST_CHECK rowmill_status scan_conclude_full_pass(rowmill_scan *scan, plan_binding *binding,
                                                          read_pass *pass, bool *is_outdated,
                                                          rowmill_error *error);

/* Makes and concludes such a pass over a prepared scan, and discards its rows. */
ROWMILL_MUST_CHECK rowmill_status scan_run_full_pass(rowmill_scan *scan, pass_purpose purpose,
                                                     int64_t *rows_kept, bool *is_outdated,
                                                     rowmill_error *error);

/* Makes scan->binding->full_schema for a prepared scan, unless it exists. */
ROWMILL_MUST_CHECK rowmill_status scan_infer_full(rowmill_scan *scan, rowmill_error *error);

#endif
