/* A binding is a plan whose names have been matched to the fields of the input, together with the
 * schemas that were inferred under it.
 *
 * A field that appears late can change what a name in the options means: it may match exactly where
 * an earlier field matched only by ignoring case, or it may clash with an attribute. A late value
 * can also change how the filter must read its column. The scan then makes a new binding. The old
 * one is kept, because streams and tables still refer to its plan. */
#ifndef EXEC_SCAN_BINDING_H
#define EXEC_SCAN_BINDING_H

#include "plan/plan.h"
#include "table/schema/schema.h"

/* All members change under the scan's lock. The plan does not change once a pass has started. */
typedef struct plan_binding {
    table_plan *plan;
    rowmill_error *unmatched; /* The error for a name that no field has matched so far, or NULL. */

    /* All the fields that the names were matched against, under the scan's bare plan. NULL means
     * just those of the head. */
    const table_schema *bare_schema;

    const table_schema *head_schema;
    const table_schema *stream_schema; /* NULL until a stream or its schema is asked for. */
    const table_schema *full_schema;   /* NULL until a pass has seen the whole input. */
    struct plan_binding *older;
} plan_binding;

/* Compiles the plan. Its names are not matched yet. Free the binding even if this fails. */
ROWMILL_MUST_CHECK rowmill_status binding_new(const rowmill_options *options,
                                              plan_binding **binding, rowmill_error *error);

/* Also frees the older bindings. Accepts NULL. */
void binding_free(plan_binding *binding);

static inline bool plan_needs_binding(const table_plan *plan)
{
    return plan->names_columns || plan->schema != NULL;
}

/* Matches the plan's names to the fields of `schema`, and tells whether any now means another field
 * than before. A name that matches nothing is not a failure, but sets binding->unmatched. */
ROWMILL_MUST_CHECK rowmill_status binding_match_names(plan_binding *binding,
                                                      const table_schema *schema, bool *has_changed,
                                                      rowmill_error *error);

/* Tells the declared columns how `schema` shows their values to be spelled. */
ROWMILL_MUST_CHECK rowmill_status binding_match_spellings(plan_binding *binding,
                                                          const table_schema *schema,
                                                          rowmill_error *error);

/* Fails with binding->unmatched, if that is set. */
ROWMILL_MUST_CHECK rowmill_status binding_check_matched(const plan_binding *binding,
                                                        rowmill_error *error);

/* Makes a dictionary of each column that is one in `schema`, which carries the choices of
 * dictionary="auto" over to `plan`. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool plan_copy_dictionaries(table_plan *plan, const table_schema *schema);

#endif
