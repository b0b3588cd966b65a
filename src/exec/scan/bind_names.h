/* Making a scan's bindings, at first from the head and again whenever more of the input is known.
 * binding.h says what a binding is. */
#ifndef EXEC_SCAN_BIND_NAMES_H
#define EXEC_SCAN_BIND_NAMES_H

#include "exec/scan/scan.h"

/* Makes the scan's first binding. */
ROWMILL_MUST_CHECK rowmill_status scan_bind(rowmill_scan *scan, rowmill_error *error);

/* Checks the plan's names against `schema`, with which a pass under `binding` has ended. If a name
 * now means another field, or the filter has misread a column, scan->binding becomes a new binding.
 * With `has_seen_all`, a name that still matches nothing is an error. */
ROWMILL_MUST_CHECK rowmill_status scan_rebind(rowmill_scan *scan, plan_binding *binding,
                                              const table_schema *schema, bool has_seen_all,
                                              rowmill_error *error);

/* Binds the plan of `options` to all the fields that scan->binding knows and to those of `schema`,
 * without making it the scan's. `has_changed` tells whether `schema` changed the meaning of a name.
 * Free `*binding`, which starts as NULL, even if this fails. */
ROWMILL_MUST_CHECK rowmill_status scan_bind_options(rowmill_scan *scan,
                                                    const rowmill_options *options,
                                                    const table_schema *schema,
                                                    plan_binding **binding, bool *has_changed,
                                                    rowmill_error *error);

#endif
