/* The functions of rowmill/builder.h that only a builder's owner calls: its life, the ends of its
 * rows, and the table as a whole. */
#include <stdlib.h>

#include "base/error.h"
#include "plan/option_list.h"
#include "plan/options.h"
#include "plan/path_pattern.h"
#include "table/api/api_state.h"
#include "table/batch/arrow_export.h"
#include "table/batch/cast.h"
#include "table/batch/dictionary.h"
#include "table/batch/take_rows.h"
#include "table/column/builder_state.h"
#include "table/column/empty_structs.h"
#include "table/column/faults.h"
#include "table/column/fields.h"
#include "table/column/name_index.h"
#include "table/column/put_route.h"
#include "table/column/storage.h"
#include "table/column/widen.h"
#include "table/row/builder.h"
#include "table/row/put.h"
#include "table/schema/snapshot.h"

/* Buffers are sized for each byte of input. A builder that a user fills has no input, so each of
 * its batches counts as this many bytes. */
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
    table_plan *plan = NULL;
    rowmill_status status = option_list_check_names(options, SCOPE_TABLE, NULL, error);
    if (status == ROWMILL_OK)
        status = plan_new(options, &plan, error);
    if (status != ROWMILL_OK)
        return status;
    rowmill_builder *made = builder_new(&(builder_settings){.plan = plan});
    if (made == NULL || !api_state_attach(made)) {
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
    struct api_state *api = builder->state->api;
    builder_free(builder);
    api_state_free(api);
}

static __attribute__((noinline)) rowmill_status begin_row_slowly(rowmill_builder *builder)
{
    struct api_state *api = builder->state->api;
    if (api->row_is_open || !is_owned(builder))
        return ROWMILL_MISUSE;
    builder_keep_columns(builder);
    builder_begin_row(builder);
    if (builder_has_failed(builder))
        return builder_take_failure(builder, NULL);
    api_state_set_row_open(api, true);
    return ROWMILL_OK;
}

rowmill_status rowmill_builder_begin_row(rowmill_builder *builder)
{
    struct api_state *api = builder->state->api;
    if (UNLIKELY(api->slots_after_plain_row != builder->state->slots.count ||
                 builder->row->length >= builder->row->capacity || builder_has_failed(builder)))
        return begin_row_slowly(builder);
    api_state_set_row_open(api, true);
    return ROWMILL_OK;
}

void rowmill_builder_abort_row(rowmill_builder *builder)
{
    struct api_state *api = builder->state->api;
    if (!api->row_is_open || !is_owned(builder))
        return;
    api_state_set_row_open(api, false);
    builder_abort_row(builder);
    builder_take_failure(builder, NULL);
}

/* Commits or aborts a row that has passed the filter, as `on_error` asks for its faults. */
static rowmill_status apply_error_policy(rowmill_builder *builder, rowmill_error *error)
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

static __attribute__((noinline)) rowmill_status end_row_slowly(rowmill_builder *builder,
                                                               rowmill_error *error)
{
    struct api_state *api = builder->state->api;
    if (!is_owned(builder))
        return refuse_unowned(error);
    if (!api->row_is_open)
        return rowmill_error_set(error, ROWMILL_MISUSE, "no row is open");
    if (api->open.count > 0 && !builder_has_failed(builder)) {
        rowmill_builder_abort_row(builder);
        return rowmill_error_set(error, ROWMILL_MISUSE, "a struct or list is still open");
    }
    if (builder->row->length >= builder->state->settings.plan->limit) {
        rowmill_builder_abort_row(builder);
        return ROWMILL_OK;
    }
    api_state_set_row_open(api, false);
    row_outcome outcome = builder_filter_row(builder);
    if (builder->state->counts.values_uncompared > 0)
        builder_warn(builder, "%s could not read some values, and took them as null",
                     builder->state->computing != NULL ? "an expression" : "the filter");
    return outcome == ROW_PASSED ? apply_error_policy(builder, error)
                                 : builder_take_failure(builder, error);
}

/* Whether all the fields of the open row are in their columns, and nothing can reject it. */
static bool is_plain_row(const rowmill_builder *builder, const struct api_state *api)
{
    return api->own_plan != NULL && builder->row_filter.pushes_into == builder->row &&
           !builder->row_filter.filters && !builder->may_have_faults &&
           builder->row->length < api->own_plan->limit && !builder_has_failed(builder);
}

rowmill_status rowmill_builder_end_row(rowmill_builder *builder, rowmill_error *error)
{
    struct api_state *api = builder->state->api;
    if (UNLIKELY(!is_plain_row(builder, api)))
        return end_row_slowly(builder, error);
    builder_complete(builder, builder->row);
    /* Storing a null can run out of memory. */
    if (UNLIKELY(builder_has_failed(builder)))
        return end_row_slowly(builder, error);
    builder->row->length++;
    api_state_set_row_open(api, false);
    api->slots_after_plain_row = builder->state->slots.count;
    return ROWMILL_OK;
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
            if (!has_path(builder, named.name) && !(key != NULL && name_is_pattern(named.name)))
                builder_find_field(builder, builder->row, &named)->hidden = false;
        }
    }
}

/* Moves the rows, or only one column of them, out of the builder and exports them. */
static rowmill_status export_rows(rowmill_builder *builder, column *only,
                                  const table_schema *current, const output_field *field,
                                  struct ArrowSchema *schema, struct ArrowArray *array,
                                  rowmill_error *error)
{
    if (!output_field_export(field, schema))
        return error_out_of_memory(error);
    batch *rows = builder_take_rows(builder, NOMINAL_INPUT_BYTES, only);
    if (rows != NULL && batch_cast(rows, current, NULL) != CONVERTED) {
        batch_free(rows);
        rows = NULL;
    }
    if (rows != NULL && batch_export(rows, field, array))
        return ROWMILL_OK;
    schema->release(schema);
    /* The rows are lost, so the builder must not go on as if it had never had them. */
    builder->state->is_broken = true;
    builder_fail_out_of_memory(builder);
    return error_out_of_memory(error);
}

/* Prepares the builder for a call that changes the whole table. */
static rowmill_status prepare_table(rowmill_builder *builder, rowmill_error *error)
{
    if (!is_owned(builder))
        return refuse_unowned(error);
    rowmill_builder_abort_row(builder);
    if (builder->state->settings.plan->auto_dictionary && !builder_has_failed(builder) &&
        !builder_choose_dictionaries(builder))
        builder_fail_out_of_memory(builder);
    return builder_take_failure(builder, error);
}

rowmill_status rowmill_builder_finish(rowmill_builder *builder, struct ArrowSchema *schema,
                                      struct ArrowArray *array, rowmill_error *error)
{
    rowmill_status status = prepare_table(builder, error);
    if (status != ROWMILL_OK)
        return status;
    add_named_columns(builder);
    if (builder_has_failed(builder))
        return builder_take_failure(builder, error);
    builder_note_empty_structs(builder);
    const table_schema *current = schema_of_builder(builder, NULL);
    output_schema output = {0};
    status = current != NULL && output_schema_make(current, &output)
                 ? export_rows(builder, NULL, current, &output.row, schema, array, error)
                 : error_out_of_memory(error);
    output_schema_free(&output);
    schema_release(current);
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
    builder->state->rows_removed += row->length;
    row->length = row->capacity = 0;
    for (size_t i = 0; i < row->members.count; i++)
        forget(builder, row->members.items[i]);
    builder->state->counts = (builder_counts){0};
    warnings_free(&builder->state->warnings);
}

static rowmill_status refuse_missing_column(rowmill_text name, rowmill_error *error)
{
    return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "there is no column \"%.*s\"",
                             TEXT_ARGS(name));
}

rowmill_status rowmill_builder_take_column(rowmill_builder *builder, rowmill_text name,
                                           struct ArrowSchema *schema, struct ArrowArray *array,
                                           rowmill_error *error)
{
    rowmill_status status = prepare_table(builder, error);
    if (status != ROWMILL_OK)
        return status;
    column *field = builder_find_member(builder, builder->row, name);
    if (field != NULL && field->parent->repeats)
        field = field->parent;
    if (field == NULL)
        return refuse_missing_column(name, error);

    const table_schema *current = schema_of_builder(builder, field);
    output_schema output = {0};
    if (current == NULL || !output_schema_make_unarranged(current, &output))
        status = error_out_of_memory(error);
    else if (output.row.member_count == 0)
        status = refuse_missing_column(name, error);
    else
        status = export_rows(builder, field, current, output.row.members, schema, array, error);
    if (status == ROWMILL_OK)
        forget(builder, field);
    output_schema_free(&output);
    schema_release(current);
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
        if (!column_is_in_output(field) || index-- > 0)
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
