/* Surveys: what the pieces of an input show of its schema, and uniting that. */
#include "base/error.h"
#include "exec/scan/partition_token.h"
#include "table/schema/serialize.h"

/* A survey is whether there were any records, as one byte, and then the columns. */
static rowmill_status learn_survey(const rowmill_scan *scan, rowmill_builder *schema,
                                   const char *digits, bool *has_records, rowmill_error *error)
{
    byte_buffer decoded = {0};
    arena memory = {0};
    rowmill_text bytes;
    uint8_t had_records = 0;
    const column *row = NULL;
    rowmill_status status = partition_token_read(scan, "survey", digits, &decoded, &bytes, error);
    if (status == ROWMILL_OK) {
        status = text_take(&bytes, &had_records, sizeof had_records)
                     ? schema_load(bytes, scan->config.max_depth, &memory, &row)
                     : ROWMILL_PLAN_ERROR;
        if (status == ROWMILL_OK)
            status = builder_learn_columns(schema, row, error);
        else
            status = status == ROWMILL_PLAN_ERROR ? partition_token_refuse("survey", error)
                                                  : error_out_of_memory(error);
    }
    *has_records |= had_records != 0;
    arena_free(&memory);
    buffer_free(&decoded);
    return status;
}

/* Every survey includes the head, so this starts from nothing: names that clash later on are then
 * resolved as the surveys have them. The caller frees `schema`, even on failure. */
static rowmill_status learn_surveys(const rowmill_scan *scan, const table_plan *plan,
                                    rowmill_builder **schema, bool *has_records,
                                    rowmill_error *error)
{
    rowmill_status status = schema_copy(plan, NULL, schema, error);
    if (status == ROWMILL_OK)
        builder_set_separator(*schema, scan->bound->head->state->separator);
    const char *digits = NULL;
    for (size_t i = 0; status == ROWMILL_OK &&
                       rowmill_options_get_at(scan->config.options, "survey", i, NULL, &digits);
         i++)
        status = learn_survey(scan, *schema, digits, has_records, error);
    return status;
}

/* Under the bare plan, which drops nothing that a name could turn out to mean. */
static rowmill_status bind_to_surveys(rowmill_scan *scan, bool is_whole, rowmill_error *error)
{
    if (scan->bare_plan == NULL)
        return ROWMILL_OK;
    rowmill_builder *names = NULL;
    bool has_records = false;
    rowmill_status status = learn_surveys(scan, scan->bare_plan, &names, &has_records, error);
    /* Past `max_columns`, the names so far will do. */
    if (status == ROWMILL_OK || status == ROWMILL_LIMIT_ERROR)
        status = scan_rebind(scan, scan->bound, names, is_whole && has_records, error);
    builder_free(names);
    return status;
}

static size_t count_clashes(const rowmill_builder *schema)
{
    size_t count = 0;
    for (size_t slot = 1; slot < schema->state->slots.count; slot++)
        count += schema->state->slots.items[slot]->shown != 0;
    return count;
}

/* Pieces that knew a field by another name may have dropped it. */
static bool have_names_changed(const binding *bound, const rowmill_builder *united)
{
    return bound->older != NULL ||
           (bound->plan->names_columns && count_clashes(united) > count_clashes(bound->head));
}

rowmill_status scan_read_surveys(rowmill_scan *scan, rowmill_error *error)
{
    if (!options_has(scan->config.options, "survey"))
        return ROWMILL_OK;
    bool is_whole = !options_has(scan->config.options, "partition");
    rowmill_status status = bind_to_surveys(scan, is_whole, error);
    binding *bound = scan->bound;
    rowmill_builder *united = NULL;
    bool has_records = false;
    if (status == ROWMILL_OK)
        status = learn_surveys(scan, bound->plan, &united, &has_records, error);
    /* Otherwise a whole scan makes its own pass, which also explains an input without records. */
    scan->is_surveyed =
        status == ROWMILL_OK && (!is_whole || (has_records && !have_names_changed(bound, united)));
    if (scan->is_surveyed) {
        builder_learn_sizes(united, bound->head);
        status = schema_copy(bound->plan, united, &bound->settled, error);
    }
    builder_free(united);
    return status == ROWMILL_OK && scan->is_surveyed && is_whole
               ? scan_warn_of_schema(scan, bound->settled, error)
               : status;
}

rowmill_status rowmill_scan_survey(rowmill_scan *scan, rowmill_options **survey,
                                   rowmill_error *error)
{
    rowmill_error spare;
    error = error != NULL ? error : &spare;
    rowmill_options *made = rowmill_options_new();
    byte_buffer saved = {0};
    pthread_mutex_lock(&scan->lock);
    scan_start_report(scan);
    scan->withholds_doubts = options_has(scan->config.options, "partition");
    rowmill_status status = scan_settle(scan, error);
    scan->withholds_doubts = false;
    uint8_t has_records = scan->is_surveyed || rowmill_scan_report(scan, ROWMILL_ROWS_READ) > 0;
    if (status == ROWMILL_OK &&
        !(made != NULL && buffer_append(&saved, &has_records, sizeof has_records) &&
          builder_save_schema(scan->bound->settled, &saved) &&
          partition_token_add(scan, made, "survey", buffer_text(&saved))))
        status = error_out_of_memory(error);
    pthread_mutex_unlock(&scan->lock);
    buffer_free(&saved);
    if (status == ROWMILL_OK)
        *survey = made;
    else
        rowmill_options_free(made);
    return status;
}
