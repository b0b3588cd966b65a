/* The functions of rowmill/builder.h that only a builder's owner calls: its life, the ends of its
 * rows, and the table as a whole. */
#include <stdlib.h>

#include "base/error.h"
#include "plan/options.h"
#include "table/api/api_state.h"
#include "table/batch/output_schema.h"
#include "table/column/builder_state.h"
#include "table/column/name_index.h"
#include "table/column/put_route.h"
#include "table/row/builder.h"
#include "table/row/put.h"

/* A bare builder has no input to measure its batches by, so each counts as this much. */
enum { NOMINAL_INPUT_BYTES = 1 };

static bool is_owned(const rowmill_builder *builder)
{
    return builder->state->api->own_plan != NULL;
}

static rowmill_status refuse_unowned(rowmill_error *error)
{
    return rowmill_error_set(error, ROWMILL_MISUSE, "a sink's builder takes only fields");
}

rowmill_status rowmill_builder_new(const rowmill_options *options, int64_t row_capacity,
                                   rowmill_builder **builder, rowmill_error *error)
{
    const char *const *known[] = {PLAN_OPTIONS};
    table_plan *plan = NULL;
    rowmill_status status = options_check_names(options, known, COUNT_OF(known), error);
    if (status == ROWMILL_OK)
        status = plan_new(options, &plan, error);
    if (status != ROWMILL_OK)
        return status;
    rowmill_builder *made = builder_new(&(builder_settings){.plan = plan});
    if (made == NULL || !api_state_allow(made)) {
        builder_free(made);
        plan_free(plan);
        return error_out_of_memory(error);
    }
    made->state->api->own_plan = plan;
    made->state->api->options = options_copy(options);
    if (made->state->api->options == NULL) {
        rowmill_builder_free(made);
        return error_out_of_memory(error);
    }
    made->state->expected_input_bytes = NOMINAL_INPUT_BYTES;
    made->row->entry_density = (float)MAX(row_capacity, 0);
    *builder = made;
    return ROWMILL_OK;
}

void rowmill_builder_free(rowmill_builder *builder)
{
    if (builder == NULL || !is_owned(builder))
        return;
    struct api_state *calls = builder->state->api;
    builder_free(builder);
    api_state_free(calls);
}

rowmill_status rowmill_builder_begin_row(rowmill_builder *builder)
{
    struct api_state *calls = builder->state->api;
    if (calls->row_is_open || !is_owned(builder))
        return ROWMILL_MISUSE;
    builder_keep_columns(builder);
    builder_begin_row(builder);
    if (builder_has_failed(builder))
        return builder_take_failure(builder, NULL);
    api_state_note_row(calls, true);
    return ROWMILL_OK;
}

void rowmill_builder_abort_row(rowmill_builder *builder)
{
    struct api_state *calls = builder->state->api;
    if (!calls->row_is_open || !is_owned(builder))
        return;
    api_state_note_row(calls, false);
    builder_abort_row(builder);
    builder_take_failure(builder, NULL);
}

/* Keeps a row that has passed the filter, or not, as `on_error` says of its faults. */
static rowmill_status settle_faults(rowmill_builder *builder, rowmill_error *error)
{
    const struct builder_state *state = builder->state;
    error_policy policy = state->settings.plan->on_error;
    rowmill_status status = ROWMILL_OK;
    for (size_t i = 0; i < state->faults.count && policy != ON_ERROR_FAIL; i++)
        builder_warn(builder, "column \"%.*s\": %s for values that it cannot hold",
                     TEXT_ARGS(state->faults.items[i].field->resolved.path),
                     policy == ON_ERROR_SKIP ? "rows were skipped" : "nulls were stored");
    if (state->faults.count > 0 && policy == ON_ERROR_FAIL)
        status = fault_describe(&state->faults.items[0], error);
    if (state->faults.count > 0 && policy != ON_ERROR_NULL)
        builder_abort_row(builder);
    else if (builder_commit_row(builder))
        return ROWMILL_OK;
    return status != ROWMILL_OK ? status : builder_take_failure(builder, error);
}

rowmill_status rowmill_builder_end_row(rowmill_builder *builder, rowmill_error *error)
{
    struct api_state *calls = builder->state->api;
    if (!is_owned(builder))
        return refuse_unowned(error);
    if (!calls->row_is_open)
        return rowmill_error_set(error, ROWMILL_MISUSE, "no row is open");
    if (calls->open.count > 0 && !builder_has_failed(builder)) {
        rowmill_builder_abort_row(builder);
        return rowmill_error_set(error, ROWMILL_MISUSE, "a struct or list is still open");
    }
    if (builder->row->length >= builder->state->settings.plan->limit) {
        rowmill_builder_abort_row(builder);
        return ROWMILL_OK;
    }
    api_state_note_row(calls, false);
    if (builder_judge_row(builder) == ROW_PASSED)
        return settle_faults(builder, error);
    if (builder->state->tally.values_uncompared > 0)
        builder_warn(builder, "the filter could not read some values, and took them as null");
    return builder_take_failure(builder, error);
}

int64_t rowmill_builder_count_rows(const rowmill_builder *builder)
{
    return builder->row->length;
}

static bool has_path(const rowmill_builder *builder, rowmill_text path)
{
    for (size_t slot = 1; slot < builder->state->slots.count; slot++) {
        const column *field = builder->state->slots.items[slot];
        if (!field->hidden && field->form != FORM_SKIPPED &&
            text_equals(field->resolved.path, path))
            return true;
    }
    return false;
}

/* A column that an option names exists, even if no row had it. */
static void add_named_columns(rowmill_builder *builder)
{
    static const char *const naming[] = {"order", "types", "dictionary"};
    const rowmill_options *options = builder->state->api->options;
    const char *key = NULL;
    const char *value = NULL;
    for (size_t i = 0; i < COUNT_OF(naming); i++) {
        if (builder->state->settings.plan->auto_dictionary && strcmp(naming[i], "dictionary") == 0)
            continue;
        for (size_t at = 0; rowmill_options_get_at(options, naming[i], at, &key, &value); at++) {
            field_key named = {.name = text_of(key != NULL ? key : value), .role = ROLE_RESOLVED};
            if (!has_path(builder, named.name))
                builder_find_field(builder, builder->row, &named)->hidden = false;
        }
    }
}

static rowmill_status hand_over(rowmill_builder *builder, column *only, const output_field *shown,
                                struct ArrowSchema *schema, struct ArrowArray *array,
                                rowmill_error *error)
{
    if (!output_field_export(shown, schema))
        return error_out_of_memory(error);
    batch *rows = builder_take_rows(builder, NOMINAL_INPUT_BYTES, only);
    if (rows != NULL && batch_cast(rows, builder) != CONVERTED) {
        batch_free(rows);
        rows = NULL;
    }
    if (rows != NULL && batch_export(rows, shown, array))
        return ROWMILL_OK;
    schema->release(schema);
    /* The rows are gone, so it must not go on as if it had never had any. */
    builder->state->is_broken |= rows != NULL;
    if (builder->state->is_broken)
        builder_run_out_of_memory(builder);
    return error_out_of_memory(error);
}

/* Readies the table for a call that changes it as a whole. */
static rowmill_status settle_table(rowmill_builder *builder, rowmill_error *error)
{
    if (!is_owned(builder))
        return refuse_unowned(error);
    rowmill_builder_abort_row(builder);
    if (builder->state->settings.plan->auto_dictionary && !builder_has_failed(builder) &&
        !builder_choose_dictionaries(builder))
        builder_run_out_of_memory(builder);
    return builder_take_failure(builder, error);
}

rowmill_status rowmill_builder_finish(rowmill_builder *builder, struct ArrowSchema *schema,
                                      struct ArrowArray *array, rowmill_error *error)
{
    rowmill_status status = settle_table(builder, error);
    if (status != ROWMILL_OK)
        return status;
    add_named_columns(builder);
    output_schema shown = {0};
    if (builder_has_failed(builder))
        status = builder_take_failure(builder, error);
    else if (!output_schema_make(builder, &shown))
        status = error_out_of_memory(error);
    else
        status = hand_over(builder, NULL, &shown.row, schema, array, error);
    output_schema_free(&shown);
    return status;
}

/* Leaves the column, and all inside it, as if no row had ever had it. */
static void forget(rowmill_builder *builder, column *field)
{
    field->kinds = field->repeats ? KIND_LIST : 0;
    field->hidden = true;
    if (field->form == FORM_PLAIN) {
        column_start(builder, field);
        return;
    }
    column_buffers empty = field->entries;
    empty.values = empty.chars = empty.validity = (block){0};
    column_replace_entries(builder, field, empty);
    field->length = field->capacity = 0;
    for (size_t i = 0; i < field->members.count; i++)
        forget(builder, field->members.items[i]);
    column_choose_route(builder, field);
}

void rowmill_builder_reset(rowmill_builder *builder)
{
    rowmill_builder_abort_row(builder);
    if (!is_owned(builder) || builder_has_failed(builder))
        return;
    column *row = builder->row;
    row->entry_density = MAX(row->entry_density, (float)row->length);
    builder->state->rows_gone += row->length;
    row->length = row->capacity = 0;
    for (size_t i = 0; i < row->members.count; i++)
        forget(builder, row->members.items[i]);
    builder->state->tally = (builder_tally){0};
    warnings_free(&builder->state->warnings);
}

rowmill_status rowmill_builder_take_column(rowmill_builder *builder, rowmill_text name,
                                           struct ArrowSchema *schema, struct ArrowArray *array,
                                           rowmill_error *error)
{
    rowmill_status status = settle_table(builder, error);
    if (status != ROWMILL_OK)
        return status;
    column *field = builder_find_member(builder, builder->row, name);
    if (field != NULL && field->parent->repeats)
        field = field->parent;
    output_schema shown = {0};
    if (field != NULL && !output_schema_make_for(builder, field, &shown))
        status = error_out_of_memory(error);
    else if (field == NULL || shown.row.member_count == 0)
        status = rowmill_error_set(error, ROWMILL_PLAN_ERROR, "there is no column \"%.*s\"",
                                   TEXT_ARGS(name));
    else
        status = hand_over(builder, field, shown.row.members, schema, array, error);
    if (field != NULL && status == ROWMILL_OK)
        forget(builder, field);
    output_schema_free(&shown);
    return status;
}

static void measure(const column *field, int64_t *used, int64_t *reserved)
{
    const column_buffers *entries = &field->entries;
    *used += (int64_t)buffers_bytes_used(entries, field->scope->length);
    *reserved +=
        (int64_t)(entries->values.capacity + entries->chars.capacity + entries->validity.capacity);
    for (size_t i = 0; i < field->members.count; i++)
        measure(field->members.items[i], used, reserved);
}

bool rowmill_builder_measure_column(const rowmill_builder *builder, size_t index,
                                    rowmill_text *name, int64_t *bytes_used,
                                    int64_t *bytes_reserved)
{
    for (size_t i = 0; i < builder->row->fields.count; i++) {
        const column *field = builder->row->fields.items[i];
        if (!column_is_shown(field) || index-- > 0)
            continue;
        *name = field->resolved.name;
        *bytes_used = *bytes_reserved = 0;
        measure(field, bytes_used, bytes_reserved);
        return true;
    }
    return false;
}

const char *rowmill_builder_warning(const rowmill_builder *builder, size_t index)
{
    const warning_list *warnings = &builder->state->warnings;
    return index < warnings->count ? warnings->items[index] : NULL;
}
