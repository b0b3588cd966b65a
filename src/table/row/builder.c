/* Creates builders and ends their rows. A row that cannot end in builder_commit_row_fast goes this
 * way:
 *
 *   builder_filter_row --+-- ROW_FILTERED
 *                       +-- ROW_FAILED
 *                       +-- ROW_PASSED --+-- builder_commit_row
 *                                        +-- builder_abort_row
 *
 * The owner makes the last choice, from the row's faults and `on_error`. */
#include "table/row/builder.h"

#include <stdlib.h>

#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/fields.h"
#include "table/column/put_route.h"
#include "table/column/storage.h"
#include "table/row/computed.h"
#include "table/row/held_row.h"
#include "table/row/put_other.h"
#include "table/row/row_filter.h"

/* Creates the row, the column for discarded fields, and that of `rest`. */
static bool make_row(rowmill_builder *builder)
{
    struct builder_state *state = builder->state;
    column *row = builder->row = column_new(builder, NULL);
    if (row == NULL)
        return false;
    row->form = FORM_STRUCT;
    row->scope = row;
    row->resolved = plan_resolve_row(state->settings.plan);
    row->declared = state->settings.plan->schema;
    state->discard = column_new(builder, row);
    if (state->discard == NULL || !column_clear_members(builder, row))
        return false;
    rowmill_text rest = state->settings.plan->rest;
    if (rest.data != NULL && !state->settings.skips_values)
        state->rest =
            builder_find_field(builder, row, &(field_key){.name = rest, .role = ROLE_RESOLVED});
    builder_keep_columns(builder);
    return state->failure.status != ROWMILL_OUT_OF_MEMORY;
}

rowmill_builder *builder_new(const builder_settings *settings)
{
    rowmill_builder *builder = calloc(1, sizeof *builder);
    struct builder_state *state = calloc(1, sizeof *state);
    if (builder == NULL || state == NULL) {
        free(builder);
        free(state);
        return NULL;
    }
    builder->state = state;
    state->settings = *settings;
    state->newest_columns_row = -1;
    if (computed_init(builder) && row_filter_init(builder) && make_row(builder) &&
        computed_add_columns(builder))
        return builder;
    builder_free(builder);
    return NULL;
}

void builder_free(rowmill_builder *builder)
{
    if (builder == NULL)
        return;
    struct builder_state *state = builder->state;
    for (size_t slot = 0; slot < state->slots.count; slot++) {
        column *field = state->slots.items[slot];
        buffers_free(&field->entries);
        buffer_free(&field->fractions.texts);
        name_table_free(&field->open_keys);
        if (field->own_scope != NULL)
            buffers_free(&field->own_scope->entries);
        free(field->written);
        free(field->sparse);
        free(field->members.items);
        free(field->fields.items);
    }
    free(state->slots.items);
    free(state->faults.items);
    free(state->cleaned_in_row.items);
    name_table_free(&state->by_key);
    name_table_free(&state->by_name);
    arena_free(&state->names);
    warnings_free(&state->warnings);
    row_filter_free(&builder->row_filter);
    computed_free(builder);
    arena_free(&builder->scratch);
    free(state);
    free(builder);
}

void builder_freeze(rowmill_builder *builder)
{
    struct builder_state *state = builder->state;
    state->is_frozen = true;
    for (size_t slot = 1; slot < state->slots.count; slot++) {
        column *field = state->slots.items[slot];
        /* A string column can hold any later text, so there is nothing left to infer. */
        if (field->form == FORM_PLAIN && field->entries.type.id == TYPE_STRING)
            field->is_inferred = false;
    }
    builder_choose_routes(builder);
}

void builder_set_filter_strategy(rowmill_builder *builder, filter_strategy strategy)
{
    builder->state->settings.strategy = strategy;
}

/* Resets what the builder keeps about the open row, whether that was kept or not. */
static void close_row(rowmill_builder *builder)
{
    builder->state->faults.count = 0;
    builder->may_have_faults = builder->awaits_verdict = false;
    builder->state->fields_ignored_in_row = 0;
    builder->row_filter.is_buffering = false;
    builder->row_filter.early_verdict = VERDICT_UNDECIDED;
    builder->needs_slow_path = builder_has_failed(builder) || builder->state->is_full ||
                               builder->state->settings.discards_rows || builder->state->held.is_on;
}

/* Discards the open row. If all its events were still buffered, the columns have nothing to
 * undo. */
static void drop_row(rowmill_builder *builder)
{
    if (builder->state->refused != NULL)
        builder_stop_refusing(builder);
    if (builder->state->held.is_on)
        held_row_undo_record(builder);
    else if ((!builder->row_filter.is_on || builder->row_filter.has_pushed) &&
             !builder->state->is_broken)
        column_rewind(builder->row);
    builder_forget_changes(builder);
    builder->state->rows_removed++;
    close_row(builder);
}

/* Hides the columns that the open row created or made visible. They cannot be freed, because
 * adapters may hold pointers to them. */
static void hide_new_columns(rowmill_builder *builder)
{
    struct builder_state *state = builder->state;
    int64_t row = builder_row_number(builder);
    size_t first_new =
        state->newest_columns_row == row ? state->first_newest_slot : state->slots.count;
    size_t slot = state->latest_revealing_row == row + 1 ? 1 : first_new;
    for (; slot < state->slots.count; slot++) {
        column *field = state->slots.items[slot];
        /* An element's text field stays visible, because it also stands for the text that earlier
         * rows put into the element. */
        bool holds_earlier_text = field->key.role == ROLE_TEXT && field->parent != builder->row;
        if (!holds_earlier_text && (slot >= first_new || field->revealed_in_row == row + 1)) {
            field->hidden = true;
            column_choose_route(builder, field);
        }
    }
}

void builder_abort_row(rowmill_builder *builder)
{
    hide_new_columns(builder);
    drop_row(builder);
}

void builder_retry_row(rowmill_builder *builder)
{
    drop_row(builder);
    builder->state->rows_removed--;
}

row_outcome builder_filter_row(rowmill_builder *builder)
{
    if (builder->state->computing != NULL)
        computed_put(builder);
    bool passes =
        !builder->row_filter.is_on || builder_has_failed(builder) || row_filter_end_row(builder);
    if (builder_has_failed(builder)) {
        builder_abort_row(builder);
        return ROW_FAILED;
    }
    if (passes)
        return ROW_PASSED;
    builder->state->counts.rows_filtered++;
    drop_row(builder);
    return ROW_FILTERED;
}

bool builder_commit_row(rowmill_builder *builder)
{
    if (builder->state->held.is_on) {
        held_row_keep_record(builder);
        builder->state->counts.fields_ignored += builder->state->fields_ignored_in_row;
        close_row(builder);
        return true;
    }
    if (builder->state->settings.discards_rows) {
        builder_rewind_sparse_row(builder);
        close_row(builder);
        return true;
    }
    builder_complete(builder, builder->row);
    if (builder_has_failed(builder)) {
        builder_abort_row(builder);
        return false;
    }
    builder->row->length++;
    builder->state->counts.fields_ignored += builder->state->fields_ignored_in_row;
    close_row(builder);
    return true;
}

const table_plan *builder_plan(const rowmill_builder *builder)
{
    return builder->state->settings.plan;
}

const cell_fault *builder_row_faults(const rowmill_builder *builder, size_t *count)
{
    *count = builder->state->faults.count;
    return builder->state->faults.items;
}

int64_t builder_count_filtered(const rowmill_builder *builder)
{
    return builder->state->counts.rows_filtered;
}

bool builder_is_full(const rowmill_builder *builder)
{
    return builder->state->is_full;
}
