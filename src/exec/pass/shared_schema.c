#include "exec/pass/shared_schema.h"

#include "base/error.h"
#include "table/schema/apply.h"

rowmill_status shared_schema_init(shared_schema *schema, const builder_settings *settings,
                                  const table_schema *initial, bool is_frozen, rowmill_error *error)
{
    *schema = (shared_schema){
        .settings = *settings, .is_frozen = is_frozen, .lock = PTHREAD_MUTEX_INITIALIZER};
    rowmill_status status =
        schema_merger_init(&schema->merger, settings, initial, is_frozen, error);
    if (status != ROWMILL_OK)
        return status;
    return schema_merger_result(&schema->merger, &schema->current, error);
}

void shared_schema_free(shared_schema *schema)
{
    schema_replace(&schema->current, NULL);
    schema_merger_free(&schema->merger);
}

rowmill_status shared_schema_merge(shared_schema *schema, const table_schema *update,
                                   warning_policy policy, rowmill_error *error)
{
    if (policy == KEEP_WARNINGS && !schema_merger_add_warnings(&schema->merger, update))
        return error_out_of_memory(error);
    schema_changes changes;
    rowmill_status status = schema_merger_add(&schema->merger, update, &changes, error);
    if (status == ROWMILL_OUT_OF_MEMORY)
        return status;
    schema->last_merge_outdated_values = changes.outdates_values;
    schema->has_outdated_values |= changes.outdates_values;
    schema->has_renamed_field |= changes.renames_field;
    if (changes.renames_field || changes.names_differ)
        schema->names_version = schema->version + 1;

    /* After a limit error the pass may go on, with the columns that fitted. */
    const table_schema *merged = NULL;
    if (schema_merger_result(&schema->merger, &merged, error) != ROWMILL_OK)
        return ROWMILL_OUT_OF_MEMORY;
    pthread_mutex_lock(&schema->lock);
    schema_replace(&schema->current, merged);
    schema->version++;
    pthread_mutex_unlock(&schema->lock);
    return status;
}

rowmill_status shared_schema_new_builder(shared_schema *schema, rowmill_builder **builder,
                                         unsigned *version, rowmill_error *error)
{
    pthread_mutex_lock(&schema->lock);
    const table_schema *current = schema_retain(schema->current);
    *version = schema->version;
    pthread_mutex_unlock(&schema->lock);

    rowmill_status status = builder_from_schema(&schema->settings, current, builder, error);
    schema_release(current);
    if (status == ROWMILL_OK && schema->is_frozen)
        builder_freeze(*builder);
    return status;
}
