#include "exec/scan/partition_load.h"

#include "exec/scan/bind_names.h"
#include "exec/scan/partition_token.h"
#include "exec/scan/report.h"
#include "plan/options.h"

/* What the surveys say besides their schemas. Free `left_out` afterwards. */
typedef struct {
    bool has_records;
    left_out_counts left_out;
} survey_totals;

static rowmill_status add_surveys(const rowmill_scan *scan, schema_merger *merger,
                                  survey_totals *totals, rowmill_error *error)
{
    const char *token = NULL;
    for (size_t i = 0; rowmill_options_get_at(scan->config.options, "survey", i, NULL, &token);
         i++) {
        const table_schema *part = NULL;
        bool part_has_records = false;
        rowmill_status status =
            survey_token_read(scan, token, &part, &part_has_records, &totals->left_out, error);
        if (status != ROWMILL_OK)
            return status;
        totals->has_records |= part_has_records;
        status = schema_merger_add(merger, part, NULL, error);
        schema_release(part);
        if (status != ROWMILL_OK)
            return status;
    }
    return ROWMILL_OK;
}

/* Every survey includes the head, so the merge starts from nothing. Fields that clash after the
 * head then have their longer names from the start. After a limit error, `merged` has what fitted.
 */
static rowmill_status merge_surveys(const rowmill_scan *scan, const table_plan *plan,
                                    const table_schema **merged, survey_totals *totals,
                                    rowmill_error *error)
{
    schema_merger merger;
    builder_settings settings = schema_settings(plan);
    rowmill_status status = schema_merger_init(&merger, &settings, NULL, false, error);
    if (status != ROWMILL_OK)
        return status;
    status = add_surveys(scan, &merger, totals, error);
    if (status == ROWMILL_OK || status == ROWMILL_LIMIT_ERROR) {
        schema_merger_add_sizes(&merger, scan->binding->head_schema);
        if (schema_merger_result(&merger, merged, error) != ROWMILL_OK)
            status = ROWMILL_OUT_OF_MEMORY;
    }
    schema_merger_free(&merger);
    return status;
}

/* This uses the bare plan, which drops no field that a name could turn out to mean. */
static rowmill_status bind_to_surveys(rowmill_scan *scan, bool is_whole_input, rowmill_error *error)
{
    if (scan->bare_plan == NULL)
        return ROWMILL_OK;
    const table_schema *merged = NULL;
    survey_totals totals = {0};
    rowmill_status status = merge_surveys(scan, scan->bare_plan, &merged, &totals, error);
    left_out_free(&totals.left_out);
    /* If there are more than `max_columns`, those that fit will do. */
    if (merged != NULL)
        status =
            scan_rebind(scan, scan->binding, merged, is_whole_input && totals.has_records, error);
    schema_release(merged);
    return status;
}

static size_t count_clashes(const table_schema *schema)
{
    size_t count = 0;
    for (size_t i = 0; i < schema->columns.count; i++)
        count += schema->columns.items[i]->qualifiers != 0;
    return count;
}

/* If so, partitions that knew a field by another name may have dropped it. */
static bool have_names_changed(const plan_binding *binding, const table_schema *merged)
{
    return binding->older != NULL || (binding->plan->names_columns &&
                                      count_clashes(merged) > count_clashes(binding->head_schema));
}

static rowmill_status load_surveys(rowmill_scan *scan, bool is_whole_input, survey_totals *totals,
                                   rowmill_error *error)
{
    rowmill_status status = bind_to_surveys(scan, is_whole_input, error);
    if (status != ROWMILL_OK)
        return status;
    plan_binding *binding = scan->binding;
    status = merge_surveys(scan, binding->plan, &binding->full_schema, totals, error);
    if (status != ROWMILL_OK)
        return status;
    /* In these cases a scan of the whole input makes a pass of its own, which can also explain why
     * there are no records. */
    if (is_whole_input &&
        (!totals->has_records || have_names_changed(binding, binding->full_schema))) {
        schema_replace(&binding->full_schema, NULL);
        return ROWMILL_OK;
    }
    scan->is_surveyed = true;
    if (!is_whole_input)
        return ROWMILL_OK;
    status = scan_warn_of_schema(scan, binding->full_schema, error);
    return status == ROWMILL_OK ? scan_warn_of_left_out(scan, &totals->left_out, false, error)
                                : status;
}

rowmill_status scan_load_partition(rowmill_scan *scan, rowmill_error *error)
{
    ASSERT_LOCKED(&scan->lock);
    const char *partition = rowmill_options_get(scan->config.options, "partition");
    if (options_has(scan->config.options, "survey")) {
        survey_totals totals = {0};
        rowmill_status status = load_surveys(scan, partition == NULL, &totals, error);
        left_out_free(&totals.left_out);
        if (status != ROWMILL_OK)
            return status;
    }
    if (partition == NULL)
        return ROWMILL_OK;
    scan->is_partition = true;
    return partition_token_read(scan, partition, &scan->from, &scan->until, &scan->is_from_guessed,
                                error);
}
