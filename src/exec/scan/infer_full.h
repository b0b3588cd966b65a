/* The full schema, which a pass has once it has seen all that the scan reads. */
#ifndef EXEC_SCAN_INFER_FULL_H
#define EXEC_SCAN_INFER_FULL_H

#include "exec/scan/scan.h"

/* Whether the full schema needs a pass of its own, because infer="all" takes its types also from
 * the rows that the filter or the limit leaves out. */
bool scan_infers_apart(const rowmill_scan *scan);

/* Whether the pass may have missed an empty struct that `flatten` must mark, because it had read
 * the struct's rows in another form. A pass that starts from its schema finds it. */
static inline bool pass_may_lack_marks(const read_pass *pass)
{
    return pass->settings.purpose == PASS_INFERS_SCHEMA && pass->schema.has_outdated_values &&
           pass->schema.current->plan->flatten;
}

/* Returns the settings of a pass over the whole scan, from the widest schema that is known. */
pass_settings scan_full_pass_settings(const rowmill_scan *scan, pass_purpose purpose);

/* Concludes a pass under `binding` that has seen everything, and keeps its schema as the full one
 * if it can be trusted. It sets `is_outdated` if a name has changed its meaning on the way, or the
 * filter has misread a column, so that the rows must be read again. */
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
