#include "table/column/sparse.h"

#include "base/sparse_array.h"
#include "table/column/builder_state.h"

enum {
    /* A narrow table has too few nulls in a row for them to matter. */
    MAX_NARROW_COLUMNS = 32,
    /* A member is sparse if it is written less than once in so many entries. */
    SPARSE_RATIO = 8,
    /* Fewer entries than this say little about a member, and their nulls cost little. */
    MIN_JUDGED_ENTRIES = 64,
    SPARE_ENTRIES = 8
};

int64_t column_index_at(const column *field, int64_t position)
{
    const column *scope = field->scope;
    return scope->is_sparse_scope
               ? positions_count_below(scope_positions(scope), scope->length, position)
               : position;
}

int64_t column_count_written(const column *field, int64_t parent_written)
{
    if (field->is_sparse || column_is_item(field))
        return field->scope->length;
    return MAX(parent_written - field->absences, 0);
}

static bool allows_sparse(const rowmill_builder *builder)
{
    return builder->state->settings.allows_sparse &&
           builder->state->stored_count > MAX_NARROW_COLUMNS;
}

/* `rest` is empty, and not null, in the rows that lack it. */
static bool may_be_sparse(const rowmill_builder *builder, const column *field)
{
    return !column_is_item(field) && field != builder->state->rest;
}

bool column_will_be_sparse(const rowmill_builder *builder, const column *field, double entries)
{
    return allows_sparse(builder) && may_be_sparse(builder, field) &&
           field->written_density * SPARSE_RATIO < entries;
}

static void set_sparse(column *field, bool is_sparse)
{
    column *parent = field->parent;
    field->is_sparse = is_sparse;
    parent->sparse[field->written_word - parent->written] ^= field->written_bit;
    parent->sparse_count += is_sparse ? 1 : -1;
    parent->has_plain_mask = parent->written_words == 1 && parent->sparse_count == 0;
}

/* Returns the column's own scope, empty and with room for `capacity` positions, or NULL. */
static column *prepare_own_scope(rowmill_builder *builder, column *field, int64_t capacity)
{
    struct builder_state *state = builder->state;
    if (field->own_scope == NULL) {
        column *scope = arena_allocate(&state->names, sizeof *scope + sizeof(column *));
        if (scope == NULL)
            return NULL;
        *scope = (column){.is_sparse_scope = true,
                          .entries = buffers_of((value_type){.id = TYPE_INT32}),
                          .members = {(column **)(scope + 1), 1, 1}};
        scope->members.items[0] = field;
        field->own_scope = scope;
    }
    column *scope = field->own_scope;
    if (capacity > 0 && !buffers_reserve(&scope->entries, state->settings.memory, 0, capacity))
        return NULL;
    scope->scope = column_outer_scope(field);
    scope->length = 0;
    scope->capacity = capacity;
    return scope;
}

bool column_choose_first_layout(rowmill_builder *builder, column *field)
{
    field->absences = field->scope->length;
    if (!allows_sparse(builder) || !may_be_sparse(builder, field) ||
        field->scope->capacity <= MIN_JUDGED_ENTRIES)
        return true;
    column *scope = prepare_own_scope(builder, field, SPARE_ENTRIES);
    if (scope == NULL)
        return false;
    field->scope = scope;
    set_sparse(field, true);
    return true;
}

/* Moves the column, and the members that share its scope, to another scope. They keep the entries
 * whose indexes are in `kept`. */
static void move_entries(column *field, column *scope, const int32_t *kept)
{
    buffers_keep(&field->entries, field->scope->length, kept, scope->length);
    field->scope = scope;
    for (size_t i = 0; field->form == FORM_STRUCT && i < field->members.count; i++)
        if (!field->members.items[i]->is_sparse)
            move_entries(field->members.items[i], scope, kept);
}

/* The column keeps its buffers, and its entries move to their start. */
static bool make_sparse(rowmill_builder *builder, column *field)
{
    const column *old = field->scope;
    int64_t count = old->length - buffers_count_nulls(&field->entries, old->length);
    if (count > old->length / 2)
        return true;
    column *scope = prepare_own_scope(builder, field, MIN(count + SPARE_ENTRIES, old->capacity));
    if (scope == NULL)
        return false;
    int32_t *positions = scope_positions(scope);
    for (int32_t index = 0; scope->length < count; index++)
        if (buffers_is_valid(&field->entries, index))
            positions[scope->length++] = index;
    move_entries(field, scope, positions);
    for (int64_t i = 0; old->is_sparse_scope && i < count; i++)
        positions[i] = scope_positions(old)[positions[i]];
    set_sparse(field, true);
    return true;
}

static bool choose_layouts(rowmill_builder *builder, column *scope, const column *parent,
                           int64_t parent_written)
{
    bool is_empty = scope->capacity == 0;
    for (size_t i = 0; i < parent->members.count; i++) {
        column *field = parent->members.items[i];
        int64_t written = column_count_written(field, parent_written);
        bool is_rare = is_empty ? column_will_be_sparse(builder, field, scope->entry_density)
                                : written * SPARSE_RATIO < scope->length;
        if (field->is_sparse && !is_rare && is_empty) {
            move_entries(field, scope, NULL);
            set_sparse(field, false);
        } else if (!field->is_sparse && is_rare && may_be_sparse(builder, field) &&
                   !make_sparse(builder, field)) {
            return false;
        }
        if (field->is_sparse)
            field->scope->entry_density = field->written_density;
        else if (field->form == FORM_STRUCT && !choose_layouts(builder, scope, field, written))
            return false;
    }
    return true;
}

bool scope_choose_layouts(rowmill_builder *builder, column *scope)
{
    if (!allows_sparse(builder) || (scope->capacity > 0 && scope->length < MIN_JUDGED_ENTRIES))
        return true;
    const column *parent = scope->is_sparse_scope ? scope->members.items[0] : scope;
    return (scope->is_sparse_scope && parent->form != FORM_STRUCT) ||
           choose_layouts(builder, scope, parent, scope->length);
}

void column_pass_layout_on(column *item, column *list)
{
    list->absences = item->absences;
    if (!item->is_sparse)
        return;
    list->is_sparse = true;
    list->scope = list->own_scope = item->own_scope;
    list->scope->members.items[0] = list;
    item->is_sparse = false;
    item->own_scope = NULL;
}
