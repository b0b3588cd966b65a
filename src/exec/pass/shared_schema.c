#include "exec/pass/shared_schema.h"

#include "base/error.h"

static void clear_news(rowmill_builder *builder)
{
    struct builder_state *state = builder->state;
    state->has_learned = state->has_lost_values = state->has_renamed = state->has_outnamed = false;
}

static rowmill_status copy_builder(const builder_settings *settings, const rowmill_builder *model,
                                   rowmill_builder **copy, rowmill_error *error)
{
    *copy = builder_new(settings);
    if (*copy == NULL)
        return error_out_of_memory(error);
    rowmill_status status = ROWMILL_OK;
    if (model != NULL) {
        builder_set_separator(*copy, model->state->separator);
        status = builder_learn_from(*copy, model, error);
    }
    clear_news(*copy);
    if (status != ROWMILL_OK) {
        builder_free(*copy);
        *copy = NULL;
    }
    return status;
}

rowmill_status shared_schema_init(shared_schema *schema, const builder_settings *settings,
                                  const rowmill_builder *model, bool is_frozen,
                                  rowmill_error *error)
{
    *schema = (shared_schema){.lock = PTHREAD_MUTEX_INITIALIZER, .is_frozen = is_frozen};
    rowmill_status status = copy_builder(settings, model, &schema->known, error);
    if (status == ROWMILL_OK && is_frozen)
        builder_freeze(schema->known);
    return status;
}

void shared_schema_free(shared_schema *schema)
{
    builder_free(shared_schema_take(schema));
}

rowmill_builder *shared_schema_take(shared_schema *schema)
{
    rowmill_builder *known = schema->known;
    schema->known = NULL;
    return known;
}

/* A copy resolves every name anew, with the clashes known from the start. */
static rowmill_status apply_renames(shared_schema *schema, rowmill_error *error)
{
    rowmill_builder *copy = NULL;
    rowmill_status status =
        copy_builder(&schema->known->state->settings, schema->known, &copy, error);
    if (status == ROWMILL_OK) {
        builder_free(schema->known);
        schema->known = copy;
    }
    return status;
}

rowmill_status shared_schema_learn(shared_schema *schema, const rowmill_builder *lesson,
                                   rowmill_error *error)
{
    pthread_mutex_lock(&schema->lock);
    if (schema->known->state->stored_count == 0)
        builder_set_separator(schema->known, lesson->state->separator);
    rowmill_status status = builder_learn_from(schema->known, lesson, error);
    bool has_renamed = schema->known->state->has_renamed;
    schema->has_lost_values |= schema->known->state->has_lost_values;
    schema->has_renamed |= has_renamed;
    if (has_renamed || schema->known->state->has_outnamed)
        schema->names_version = schema->version + 1;
    clear_news(schema->known);
    if (has_renamed && status == ROWMILL_OK)
        status = apply_renames(schema, error);
    schema->version++;
    pthread_mutex_unlock(&schema->lock);
    return status;
}

rowmill_status shared_schema_copy(shared_schema *schema, rowmill_builder **builder,
                                  unsigned *version, rowmill_error *error)
{
    pthread_mutex_lock(&schema->lock);
    *version = schema->version;
    rowmill_status status =
        copy_builder(&schema->known->state->settings, schema->known, builder, error);
    pthread_mutex_unlock(&schema->lock);
    if (status == ROWMILL_OK && schema->is_frozen)
        builder_freeze(*builder);
    return status;
}
