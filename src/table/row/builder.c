/* A builder's life, its rows, and how things go wrong. */
#include <stdlib.h>

#include "base/error.h"
#include "table/internal.h"

static put_route choose_direct_route(const rowmill_builder *builder, column *field)
{
    const struct builder_state *state = builder->state;
    if (!column_has_values(field) || field->hidden)
        return ROUTE_GENERAL;
    switch ((column_form)field->form) {
    case FORM_STRUCT:
        return ROUTE_STRUCT;
    case FORM_LIST:
        return ROUTE_LIST;
    case FORM_SOURCE:
        return ROUTE_TEXT;
    case FORM_PLAIN:
        break;
    default:
        return ROUTE_GENERAL;
    }
    bool may_be_struct_text = field->key.role == ROLE_ELEMENT || field->key.role == ROLE_TEXT;
    if (may_be_struct_text && field->text_seen != SOME_TEXT)
        return ROUTE_GENERAL;
    if (field->entries.type.id == TYPE_STRING) {
        bool is_settled = !field->is_inferred || evidence_is_settled_string(&field->seen);
        return is_settled ? ROUTE_TEXT : ROUTE_GENERAL;
    }
    if (field->is_inferred && !state->settings.reads_input)
        return ROUTE_GENERAL;
    return (put_route)fast_parser_choose(field->entries.type,
                                         field->is_inferred ? &field->seen : NULL,
                                         &field->written_as, &field->bounds);
}

/* Whether the column's quick store could take a text that means null. */
static bool must_check_nulls(const rowmill_builder *builder, const column *field)
{
    text_list nulls = builder->state->settings.plan->null_values;
    bool is_clashing = field->form == FORM_SOURCE && field->declared == NULL;
    if ((field->form != FORM_PLAIN && !is_clashing) || nulls.count == 0)
        return false;
    if (field->direct_route == ROUTE_TEXT || field->direct_route == ROUTE_BOOL)
        return true;
    /* Every number and date has a digit. */
    for (size_t i = 0; i < nulls.count; i++)
        for (size_t at = 0; at < nulls.items[i].size; at++)
            if (is_digit(nulls.items[i].data[at]))
                return true;
    return false;
}

void column_choose_route(const rowmill_builder *builder, column *field)
{
    if (field == builder->row)
        return;
    bool is_diverted = builder_has_failed(builder) || builder->state->refused != NULL;
    field->direct_route = (uint8_t)choose_direct_route(builder, field);
    if (field->form == FORM_SKIPPED && !field->resolved.unknown)
        field->unfiltered_route = ROUTE_SKIP;
    else if (is_diverted || field->direct_route == ROUTE_GENERAL || field->shared ||
             must_check_nulls(builder, field))
        field->unfiltered_route = ROUTE_GENERAL;
    else
        field->unfiltered_route = column_is_item(field) ? ROUTE_ITEM : field->direct_route;

    field->route = field->unfiltered_route;
    if (builder->row_filter.is_on && field->route != ROUTE_SKIP)
        field->route = is_diverted || field->hidden || field->form == FORM_ALIAS ||
                               field->resolved.filter_input >= 0
                           ? ROUTE_GENERAL
                           : ROUTE_BUFFER;
}

void builder_choose_routes(rowmill_builder *builder)
{
    for (size_t slot = 0; slot < builder->state->slots.count; slot++)
        column_choose_route(builder, builder->state->slots.items[slot]);
}

void builder_stop_refusing(rowmill_builder *builder)
{
    builder->state->refused = NULL;
    builder_choose_routes(builder);
}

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
    state->nowhere = column_new(builder, row);
    builder_keep_columns(builder);
    return state->nowhere != NULL && column_clear_members(builder, row);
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
    if (row_filter_open(builder) && make_row(builder))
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
        free(field->written);
        free(field->members.items);
        free(field->fields.items);
    }
    free(state->slots.items);
    free(state->faults.items);
    name_table_free(&state->by_key);
    name_table_free(&state->by_name);
    arena_free(&state->names);
    warnings_free(&state->warnings);
    row_filter_close(&builder->row_filter);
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
        if (field->form == FORM_PLAIN && field->entries.type.id == TYPE_STRING)
            field->is_inferred = false;
    }
    builder_choose_routes(builder);
}

void builder_set_separator(rowmill_builder *builder, field_separator separator)
{
    struct builder_state *state = builder->state;
    if (state->separator == separator)
        return;
    state->separator = separator;
    for (size_t slot = 1; slot < state->slots.count; slot++)
        state->slots.items[slot]->written_as.separator = (uint8_t)separator;
    builder_choose_routes(builder);
}

char *builder_scratch(rowmill_builder *builder, size_t size)
{
    if (builder->state->scratch_row != builder_row_number(builder)) {
        builder->state->scratch_row = builder_row_number(builder);
        arena_clear(&builder->scratch);
    }
    char *memory = arena_allocate(&builder->scratch, size);
    if (memory == NULL)
        builder_run_out_of_memory(builder);
    return memory;
}

void builder_prepare_row(rowmill_builder *builder)
{
    if (builder->row->length >= builder->row->capacity)
        scope_grow(builder, builder->row);
    builder->needs_care |= builder->state->settings.forgets_rows;
    if (builder->row_filter.is_on) {
        row_filter_begin_row(&builder->row_filter, builder->state->settings.strategy);
        builder->needs_care = true;
    }
}

static void close_row(rowmill_builder *builder)
{
    builder->state->faults.count = 0;
    builder->state->fields_ignored_in_row = 0;
    builder->row_filter.is_buffering = false;
    builder->row_filter.so_far = VERDICT_UNDECIDED;
    builder->needs_care = builder_has_failed(builder) || builder->state->is_full ||
                          builder->state->settings.forgets_rows;
}

static void drop_row(rowmill_builder *builder)
{
    if (builder->state->refused != NULL)
        builder_stop_refusing(builder);
    if ((!builder->row_filter.is_on || builder->row_filter.has_pushed) &&
        !builder->state->is_broken)
        column_rewind(builder->row);
    builder->state->rows_gone++;
    close_row(builder);
}

void column_reveal(rowmill_builder *builder, column *field)
{
    struct builder_state *state = builder->state;
    field->hidden = false;
    if (field->parent->repeats)
        field->parent->hidden = false;
    field->revealed_in_row = state->latest_revealing_row = builder_row_number(builder) + 1;
    state->has_learned = true;
    column_choose_route(builder, field);
}

/* Hides the columns that only the open row has had. */
static void hide_newcomers(rowmill_builder *builder)
{
    struct builder_state *state = builder->state;
    int64_t row = builder_row_number(builder);
    size_t first_new =
        state->newest_columns_row == row ? state->first_newest_slot : state->slots.count;
    size_t slot = state->latest_revealing_row == row + 1 ? 1 : first_new;
    for (; slot < state->slots.count; slot++) {
        column *field = state->slots.items[slot];
        /* An element's text field takes over what earlier rows have put into the element. */
        bool is_heir = field->key.role == ROLE_TEXT && field->parent != builder->row;
        if (!is_heir && (slot >= first_new || field->revealed_in_row == row + 1)) {
            field->hidden = true;
            column_choose_route(builder, field);
        }
    }
}

void builder_abort_row(rowmill_builder *builder)
{
    hide_newcomers(builder);
    drop_row(builder);
}

void builder_retry_row(rowmill_builder *builder)
{
    drop_row(builder);
    builder->state->rows_gone--;
}

row_outcome builder_judge_row(rowmill_builder *builder)
{
    bool passes =
        !builder->row_filter.is_on || builder_has_failed(builder) || row_filter_pass_row(builder);
    if (builder_has_failed(builder)) {
        builder_abort_row(builder);
        return ROW_FAILED;
    }
    if (passes)
        return ROW_PASSED;
    builder->state->tally.rows_filtered++;
    drop_row(builder);
    return ROW_FILTERED;
}

bool builder_commit_row(rowmill_builder *builder)
{
    if (builder->state->settings.forgets_rows) {
        builder_forget_row(builder);
        close_row(builder);
        return true;
    }
    builder_complete(builder, builder->row);
    if (builder_has_failed(builder)) {
        builder_abort_row(builder);
        return false;
    }
    builder->row->length++;
    builder->state->tally.fields_ignored += builder->state->fields_ignored_in_row;
    close_row(builder);
    return true;
}

void builder_fail(rowmill_builder *builder, const column *field, rowmill_status status,
                  const char *pattern, ...)
{
    if (builder_has_failed(builder))
        return;
    va_list arguments;
    va_start(arguments, pattern);
    error_set_list(&builder->state->failure, status, pattern, arguments);
    va_end(arguments);
    if (field != NULL)
        error_name_column(&builder->state->failure, field->resolved.path);
    builder->needs_care = true;
    builder_choose_routes(builder);
}

void builder_run_out_of_memory(rowmill_builder *builder)
{
    builder_fail(builder, NULL, ROWMILL_OUT_OF_MEMORY, "out of memory");
}

rowmill_status builder_take_failure(rowmill_builder *builder, rowmill_error *error)
{
    rowmill_status status = builder->state->failure.status;
    if (status == ROWMILL_OK)
        return status;
    if (error != NULL)
        *error = builder->state->failure;
    if (!builder->state->is_broken) {
        builder->state->failure.status = ROWMILL_OK;
        builder_choose_routes(builder);
    }
    return status;
}

static bool entry_has_faults(const rowmill_builder *builder, const column *field)
{
    return field->first_fault > 0 && field->faulty_row == (int64_t)builder_row_number(builder) &&
           field->faulty_entry == field->scope->length;
}

static bool is_inside(const column *field, const column *ancestor)
{
    while (field != NULL && field != ancestor)
        field = field->parent;
    return field != NULL;
}

void builder_withdraw_faults(rowmill_builder *builder, column *field)
{
    if (!entry_has_faults(builder, field))
        return;
    struct builder_state *state = builder->state;
    size_t kept = state->faults.count;
    while (kept > 0 && state->faults.items[kept - 1].number >= field->first_fault)
        kept--;
    for (size_t i = kept; i < state->faults.count; i++)
        if (!is_inside(state->faults.items[i].field, field))
            state->faults.items[kept++] = state->faults.items[i];
    state->faults.count = kept;
    field->first_fault = 0;
}

void builder_add_fault(rowmill_builder *builder, const column *field, rowmill_status status,
                       const char *at, const char *pattern, ...)
{
    rowmill_error worded;
    va_list arguments;
    va_start(arguments, pattern);
    error_set_list(&worded, status, pattern, arguments);
    va_end(arguments);
    size_t size = strlen(worded.message) + 1;
    char *reason = builder_scratch(builder, size);
    if (reason == NULL)
        return;
    memcpy(reason, worded.message, size);
    int64_t number = ++builder->state->faults_numbered;
    for (column *holder = builder->state->slots.items[field->slot]; holder->parent != NULL;
         holder = holder->parent) {
        if (entry_has_faults(builder, holder))
            continue;
        holder->faulty_row = (int64_t)builder_row_number(builder);
        holder->faulty_entry = holder->scope->length;
        holder->first_fault = number;
    }
    if (!ARRAY_PUSH(&builder->state->faults, (cell_fault){field, status, at, reason, number}))
        builder_run_out_of_memory(builder);
    builder->needs_care = true;
}

void builder_add_misfit(rowmill_builder *builder, const column *field, const char *at,
                        const char *what)
{
    builder_add_fault(builder, field, ROWMILL_SCHEMA_ERROR, at,
                      "%s, but the stream's schema was frozen from a sample (try infer=\"all\", "
                      "or declare it in types or schema)",
                      what);
}

rowmill_status fault_describe(const cell_fault *fault, rowmill_error *error)
{
    rowmill_error_set(error, fault->status, "%s", fault->reason);
    error_name_column(error, fault->field->resolved.path);
    return fault->status;
}

void builder_warn_list(rowmill_builder *builder, const char *pattern, va_list arguments)
{
    struct builder_state *state = builder->state;
    size_t known = state->warnings.count;
    if (!warnings_add_list(&state->warnings, pattern, arguments))
        builder_run_out_of_memory(builder);
    state->has_learned |= state->warnings.count > known;
}

void builder_warn(rowmill_builder *builder, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    builder_warn_list(builder, pattern, arguments);
    va_end(arguments);
}
