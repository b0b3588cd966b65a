/* The fields that the options know of before any input does. The output has them in a fixed order,
 * and has those that are expected even if the input lacks them. */
#ifndef PLAN_EXPECTED_H
#define PLAN_EXPECTED_H

#include "base/name_table.h"
#include "plan/resolve.h"

typedef ARRAY_OF(resolution) resolution_list;

/* The next three append kept members of `parent`, whose text goes into `allocator`. They return
 * false if memory runs out. */

/* Those that `schema` has under `evolve`, in its order. */
ROWMILL_MUST_CHECK bool plan_list_start_members(const table_plan *plan, const resolution *parent,
                                                arena *allocator, resolution_list *members);

/* Those of the XSD, in its order. */
ROWMILL_MUST_CHECK bool plan_list_xsd_members(const table_plan *plan, const resolution *parent,
                                              arena *allocator, resolution_list *members);

/* Under `allow_empty`, those that lead to a name in `types` which is not among the `paths`. */
ROWMILL_MUST_CHECK bool plan_list_absent_members(const table_plan *plan, const resolution *parent,
                                                 const name_table *paths, arena *allocator,
                                                 resolution_list *members);

/* Resolves the field at a dotted path, a name at a time. Unless `lists_around` is NULL, it gets how
 * many of the fields around it are known to be lists. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool plan_resolve_path(const table_plan *plan, rowmill_text path,
                                          arena *allocator, resolution *resolved,
                                          uint32_t *lists_around);

/* It is a limit error if the XSD makes the output wider than `max_columns`, or deeper than
 * `max_depth`. */
ROWMILL_MUST_CHECK rowmill_status plan_check_expected(const table_plan *plan, rowmill_error *error);

#endif
