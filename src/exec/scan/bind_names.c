#include "exec/scan/bind_names.h"

#include <stdlib.h>

#include "base/error.h"
#include "exec/scan/filter_schema.h"
#include "exec/scan/infer_head.h"

/* The declared columns of a single file take their spellings only from its head, so that they read
 * a value in the same way however much of the input has been seen. */
static rowmill_status bind_to_head(rowmill_scan *scan, const rowmill_options *options,
                                   plan_binding **binding, rowmill_error *error)
{
    rowmill_status status = binding_new(options, binding, error);
    if (status != ROWMILL_OK)
        return status;
    status = plan_enter_rows((*binding)->plan, scan_config_rows(&scan->config), error);
    if (status != ROWMILL_OK || !plan_needs_binding((*binding)->plan))
        return status;
    if (scan->bare_plan == NULL) {
        status = plan_new_bare(scan->config.options, scan_config_rows(&scan->config),
                               &scan->bare_plan, error);
        if (status != ROWMILL_OK)
            return status;
    }
    if (scan->bare_head_schema == NULL) {
        status = scan_infer_head(scan, scan->bare_plan, &scan->bare_head_schema, error);
        if (status != ROWMILL_OK)
            return status;
    }
    bool has_changed = false;
    status = binding_match_names(*binding, scan->bare_head_schema, &has_changed, error);
    if (status != ROWMILL_OK)
        return status;
    return binding_match_spellings(*binding, scan->bare_head_schema, error);
}

static rowmill_status infer_head_for_filter(rowmill_scan *scan, plan_binding *binding,
                                            const table_schema *later, rowmill_error *error)
{
    table_plan *plan = binding->plan;
    schema_replace(&binding->head_schema, NULL);
    rowmill_status status = scan_infer_head(scan, plan, &binding->head_schema, error);
    if (status == ROWMILL_OK && later != NULL)
        status = schema_merge(plan, binding->head_schema, later, &binding->head_schema, error);
    return status == ROWMILL_OK ? filter_follow_schema(plan, binding->head_schema, error) : status;
}

/* Makes `binding` the scan's, which then owns it. `later`, unless it is NULL, has what the input
 * has shown of the filter's columns after the head. */
static rowmill_status install(rowmill_scan *scan, plan_binding *binding, const table_schema *later,
                              rowmill_error *error)
{
    rowmill_status status = infer_head_for_filter(scan, binding, later, error);
    /* Columns are computed only once the types that they come from are known. */
    if (status == ROWMILL_OK && filter_computed_count(binding->plan->filter) > 0)
        status = infer_head_for_filter(scan, binding, later, error);
    if (status != ROWMILL_OK)
        return status;
    binding->older = scan->binding;
    scan->binding = binding;
    return ROWMILL_OK;
}

/* An input without fields is left for a pass, which can explain why it has none. */
static bool head_has_all_fields(const rowmill_scan *scan)
{
    const scan_config *config = &scan->config;
    bool has_fixed_columns = (config->adapter->flags & ROWMILL_ADAPTER_FIXED_COLUMNS) != 0 &&
                             source_count(config->source) == 1;
    return (scan->head_is_whole_input || has_fixed_columns) &&
           scan->bare_head_schema->row->child_count > 0;
}

rowmill_status scan_bind(rowmill_scan *scan, rowmill_error *error)
{
    ASSERT_LOCKED(&scan->lock);
    assert(scan->binding == NULL);
    plan_binding *binding = NULL;
    rowmill_status status = bind_to_head(scan, scan->config.options, &binding, error);
    if (status == ROWMILL_OK)
        status = binding->unmatched != NULL && head_has_all_fields(scan)
                     ? binding_check_matched(binding, error)
                     : install(scan, binding, NULL, error);
    if (status != ROWMILL_OK)
        binding_free(binding);
    return status;
}

/* Binds to the fields of `schema` as well. Fields are only ever added, so rebinding cannot go on
 * for ever. */
static rowmill_status bind_to_more(const rowmill_scan *scan, plan_binding *binding,
                                   const table_schema *schema, bool *has_changed,
                                   rowmill_error *error)
{
    /* If there are more than `max_columns`, those that fit will do. */
    if (schema_merge(scan->bare_plan, binding->bare_schema, schema, &binding->bare_schema, NULL) ==
        ROWMILL_OUT_OF_MEMORY)
        return error_out_of_memory(error);
    return binding_match_names(binding, binding->bare_schema, has_changed, error);
}

rowmill_status scan_bind_options(rowmill_scan *scan, const rowmill_options *options,
                                 const table_schema *schema, plan_binding **binding,
                                 bool *has_changed, rowmill_error *error)
{
    ASSERT_LOCKED(&scan->lock);
    rowmill_status status = bind_to_head(scan, options, binding, error);
    if (status != ROWMILL_OK)
        return status;
    if (!plan_needs_binding((*binding)->plan))
        return ROWMILL_OK;
    const table_schema *known = scan->binding->bare_schema;
    (*binding)->bare_schema = schema_retain(known != NULL ? known : scan->bare_head_schema);
    if (known != NULL) {
        status = binding_match_names(*binding, known, has_changed, error);
        if (status != ROWMILL_OK)
            return status;
    }
    return bind_to_more(scan, *binding, schema, has_changed, error);
}

/* A pass does not look inside the fields that its plan drops, nor past its limit. So before a name
 * is refused, a pass under the bare plan looks for it everywhere. */
static rowmill_status bind_to_whole_input(rowmill_scan *scan, plan_binding *binding,
                                          bool *has_changed, rowmill_error *error)
{
    pass_settings settings = scan_pass_settings(scan, scan->bare_head_schema, PASS_INFERS_SCHEMA);
    read_pass *pass = NULL;
    rowmill_status status = pass_run(&settings, &pass, error);
    if (pass != NULL &&
        (status == ROWMILL_OK || status == ROWMILL_PARSE_ERROR || status == ROWMILL_LIMIT_ERROR))
        status = bind_to_more(scan, binding, pass->schema.current, has_changed, error);
    pass_free(pass);
    return status;
}

static rowmill_status bind_again(rowmill_scan *scan, const table_schema *schema, bool has_seen_all,
                                 plan_binding **fresh, bool *has_changed, rowmill_error *error)
{
    rowmill_status status =
        scan_bind_options(scan, scan->config.options, schema, fresh, has_changed, error);
    if (status != ROWMILL_OK)
        return status;
    if (!has_seen_all || (*fresh)->unmatched == NULL)
        return ROWMILL_OK;
    bool has_changed_again = false;
    if (!scan->head_is_whole_input) {
        status = bind_to_whole_input(scan, *fresh, &has_changed_again, error);
        if (status != ROWMILL_OK)
            return status;
    }
    *has_changed |= has_changed_again;
    return binding_check_matched(*fresh, error);
}

/* Makes a binding whose names mean what they did, but whose filter knows more of its columns. */
static rowmill_status rebind_filter(rowmill_scan *scan, const table_schema *schema,
                                    rowmill_error *error)
{
    const table_schema *columns = NULL;
    rowmill_status status =
        filter_find_changes(scan->binding->head_schema, schema, &columns, error);
    if (columns == NULL)
        return status;
    plan_binding *fresh = NULL;
    bool has_changed = false;
    status = scan_bind_options(scan, scan->config.options, scan->bare_head_schema, &fresh,
                               &has_changed, error);
    if (status == ROWMILL_OK && scan->binding->unmatched == NULL) {
        free(fresh->unmatched);
        fresh->unmatched = NULL;
    }
    if (status == ROWMILL_OK)
        status = install(scan, fresh, columns, error);
    if (status != ROWMILL_OK)
        binding_free(fresh);
    schema_release(columns);
    return status;
}

static rowmill_status rebind_names(rowmill_scan *scan, const table_schema *schema,
                                   bool has_seen_all, rowmill_error *error)
{
    /* Running streams may be using the plan, so the names are tried on a fresh one. */
    plan_binding *binding = scan->binding;
    plan_binding *fresh = NULL;
    bool has_changed = false;
    rowmill_status status = bind_again(scan, schema, has_seen_all, &fresh, &has_changed, error);
    if (status == ROWMILL_OK && has_changed) {
        status = install(scan, fresh, NULL, error);
    } else if (status == ROWMILL_OK && fresh->unmatched == NULL) {
        free(binding->unmatched);
        binding->unmatched = NULL;
    }
    if (scan->binding != fresh)
        binding_free(fresh);
    return status;
}

rowmill_status scan_rebind(rowmill_scan *scan, plan_binding *binding, const table_schema *schema,
                           bool has_seen_all, rowmill_error *error)
{
    ASSERT_LOCKED(&scan->lock);
    if (!plan_needs_binding(binding->plan) || binding != scan->binding)
        return ROWMILL_OK;
    rowmill_status status =
        scan->is_partition ? ROWMILL_OK : rebind_names(scan, schema, has_seen_all, error);
    if (status != ROWMILL_OK || binding != scan->binding || scan->is_surveyed)
        return status;
    return rebind_filter(scan, schema, error);
}
