#include "table/column/faults.h"

#include "base/error.h"
#include "table/column/builder_state.h"
#include "table/column/put_route.h"
#include "table/column/sparse.h"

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
    builder->needs_slow_path = true;
    builder_choose_routes(builder);
}

void builder_fail_out_of_memory(rowmill_builder *builder)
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

void builder_forget_plan_error(rowmill_builder *builder)
{
    if (builder->state->failure.status == ROWMILL_PLAN_ERROR)
        builder_take_failure(builder, NULL);
}

char *builder_scratch(rowmill_builder *builder, size_t size)
{
    /* The first use in a row frees what earlier rows used, so other rows pay nothing. */
    if (builder->state->scratch_row != builder_row_number(builder)) {
        builder->state->scratch_row = builder_row_number(builder);
        arena_clear(&builder->scratch);
    }
    char *memory = arena_allocate(&builder->scratch, size);
    if (memory == NULL)
        builder_fail_out_of_memory(builder);
    return memory;
}

static bool entry_has_faults(const rowmill_builder *builder, const column *field)
{
    return field->first_fault > 0 && field->faulty_row == (int64_t)builder_row_number(builder) &&
           field->faulty_entry == column_outer_scope(field)->length;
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
    /* Faults are in order of number. Among those since the entry's first, keep the ones that belong
     * to other columns. */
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
    rowmill_error formatted;
    va_list arguments;
    va_start(arguments, pattern);
    error_set_list(&formatted, status, pattern, arguments);
    va_end(arguments);
    size_t size = strlen(formatted.message) + 1;
    char *reason = builder_scratch(builder, size);
    if (reason == NULL)
        return;
    memcpy(reason, formatted.message, size);
    int64_t number = ++builder->state->faults_numbered;
    /* A second put to the field, or to any struct or list around it, withdraws the fault. */
    for (column *holder = builder->state->slots.items[field->slot]; holder->parent != NULL;
         holder = holder->parent) {
        if (entry_has_faults(builder, holder))
            continue;
        holder->faulty_row = (int64_t)builder_row_number(builder);
        holder->faulty_entry = column_outer_scope(holder)->length;
        holder->first_fault = number;
    }
    if (!ARRAY_PUSH(&builder->state->faults, (cell_fault){field, status, at, reason, number}))
        builder_fail_out_of_memory(builder);
    builder->needs_slow_path = builder->may_have_faults = true;
}

void builder_add_frozen_fault(rowmill_builder *builder, const column *field, const char *at,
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
        builder_fail_out_of_memory(builder);
    /* The slow path lets the builder's owner see the warning while it knows the row's place. */
    if (state->warnings.count > known)
        state->changes.any = builder->needs_slow_path = true;
}

size_t builder_count_warnings(const rowmill_builder *builder)
{
    return builder->state->warnings.count;
}

void builder_place_warnings(rowmill_builder *builder, size_t first, const char *file, int64_t line)
{
    if (!warnings_place(&builder->state->warnings, first, file, line))
        builder_fail_out_of_memory(builder);
}

void builder_warn(rowmill_builder *builder, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    builder_warn_list(builder, pattern, arguments);
    va_end(arguments);
}
