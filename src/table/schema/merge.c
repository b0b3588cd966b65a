#include "table/schema/merge.h"

#include "base/error.h"
#include "table/column/builder_state.h"
#include "table/schema/apply.h"
#include "table/schema/snapshot.h"

rowmill_status schema_merger_init(schema_merger *merger, const builder_settings *settings,
                                  const table_schema *base, bool is_frozen, rowmill_error *error)
{
    merger->builder = NULL;
    rowmill_status status = builder_from_schema(settings, base, &merger->builder, error);
    if (status != ROWMILL_OK)
        return status;
    if (is_frozen)
        builder_freeze(merger->builder);
    return ROWMILL_OK;
}

void schema_merger_free(schema_merger *merger)
{
    builder_free(merger->builder);
    merger->builder = NULL;
}

rowmill_status schema_merger_result(const schema_merger *merger, const table_schema **holder,
                                    rowmill_error *error)
{
    const table_schema *result = schema_of_builder(merger->builder, NULL);
    if (result == NULL)
        return error_out_of_memory(error);
    schema_replace(holder, result);
    return ROWMILL_OK;
}

/* A builder never changes the name of a column that it has. So after a clash a new builder takes
 * its place, which knows of the clash from the start. */
static rowmill_status resolve_names_again(schema_merger *merger, rowmill_error *error)
{
    const table_schema *current = NULL;
    rowmill_status status = schema_merger_result(merger, &current, error);
    if (status != ROWMILL_OK)
        return status;
    rowmill_builder *fresh = NULL;
    status = builder_from_schema(&merger->builder->state->settings, current, &fresh, error);
    schema_release(current);
    if (status != ROWMILL_OK)
        return status;
    builder_free(merger->builder);
    merger->builder = fresh;
    return ROWMILL_OK;
}

rowmill_status schema_merger_add(schema_merger *merger, const table_schema *schema,
                                 schema_changes *changes, rowmill_error *error)
{
    struct builder_state *state = merger->builder->state;
    state->changes.dropped_values = state->changes.renamed_field = state->changes.names_differ =
        false;
    rowmill_status status = builder_apply_schema(merger->builder, schema, error);
    if (changes != NULL)
        *changes = (schema_changes){.outdates_values = state->changes.dropped_values,
                                    .renames_field = state->changes.renamed_field,
                                    .names_differ = state->changes.names_differ};
    return status == ROWMILL_OK && state->changes.renamed_field ? resolve_names_again(merger, error)
                                                                : status;
}

bool schema_merger_add_warnings(schema_merger *merger, const table_schema *schema)
{
    return warnings_add_all(&merger->builder->state->warnings, &schema->warnings);
}

void schema_merger_add_sizes(schema_merger *merger, const table_schema *schema)
{
    builder_apply_sizes(merger->builder, schema);
}

rowmill_status schema_merge(const table_plan *plan, const table_schema *base,
                            const table_schema *more, const table_schema **holder,
                            rowmill_error *error)
{
    schema_merger merger;
    builder_settings settings = schema_settings(plan);
    rowmill_status status = schema_merger_init(&merger, &settings, base, false, error);
    if (status != ROWMILL_OK)
        return status;
    if (more != NULL)
        status = schema_merger_add(&merger, more, NULL, error);
    bool has_result = status == ROWMILL_OK || status == ROWMILL_LIMIT_ERROR;
    if (has_result && schema_merger_result(&merger, holder, error) != ROWMILL_OK)
        status = ROWMILL_OUT_OF_MEMORY;
    schema_merger_free(&merger);
    return status;
}
