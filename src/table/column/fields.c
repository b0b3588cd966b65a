/* From a field's key to its column: the name index, clashes, and what the plan says. */
#include "table/column/fields.h"

#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/name_index.h"
#include "table/column/put_route.h"
#include "table/column/storage.h"
#include "table/column/widen.h"

column *column_new(rowmill_builder *builder, column *parent)
{
    struct builder_state *state = builder->state;
    column *field = arena_allocate(&state->names, sizeof *field);
    if (field == NULL || !ARRAY_PUSH(&state->slots, field)) {
        builder_run_out_of_memory(builder);
        return NULL;
    }
    *field = (column){.route = ROUTE_SKIP,
                      .form = FORM_SKIPPED,
                      .written_word = &state->no_mask,
                      .parent = parent,
                      .slot = (rowmill_slot)(state->slots.count - 1),
                      .resolved.filter_input = -1};
    if (parent != NULL) {
        field->scope = parent->form == FORM_LIST ? parent : parent->scope;
        field->depth = parent->depth + 1;
    }
    if (parent != NULL && state->newest_columns_row != builder_row_number(builder)) {
        state->newest_columns_row = builder_row_number(builder);
        state->first_newest_slot = field->slot;
    }
    state->has_learned = true;
    return field;
}

rowmill_text field_shown_name(const field_key *key, unsigned shown, arena *memory)
{
    bool has_prefix = (shown & SHOW_PREFIX) != 0 && key->prefix.size > 0;
    char *name = arena_allocate(memory, key->prefix.size + key->name.size + 3);
    if (name == NULL)
        return (rowmill_text){NULL, 0};
    char *end = name;
    if (shown & SHOW_AT_SIGN)
        *end++ = '@';
    if (has_prefix) {
        end = mempcpy(end, key->prefix.data, key->prefix.size);
        *end++ = ':';
    }
    if (key->name.size > 0)
        end = mempcpy(end, key->name.data, key->name.size);
    *end = '\0';
    return text_between(name, end);
}

static bool is_markup(field_role role)
{
    return role == ROLE_ATTRIBUTE || role == ROLE_ELEMENT;
}

unsigned field_may_show(const field_key *key)
{
    return (key->role == ROLE_ATTRIBUTE ? SHOW_AT_SIGN : 0U) |
           (key->prefix.size > 0 ? SHOW_PREFIX : 0U);
}

/* What `key` must show to be told from `other`, which has the same name. */
static unsigned shown_beside(const field_key *key, const field_key *other)
{
    if (!is_markup(key->role) || !is_markup(other->role))
        return 0;
    if (key->role == other->role)
        return key->prefix.size > 0 ? SHOW_PREFIX : 0;
    return key->role == ROLE_ATTRIBUTE ? SHOW_AT_SIGN : 0;
}

/* A user who writes "@id" or "dc:title" gets that name before any clash is seen. */
static unsigned shown_by_plan(rowmill_builder *builder, const column *parent, const field_key *key)
{
    const table_plan *plan = builder->state->settings.plan;
    if (!plan->names_columns && plan->schema == NULL)
        return 0;
    unsigned possible = field_may_show(key);
    for (unsigned shown = possible; shown > 0; shown = (shown - 1) & possible) {
        rowmill_text name = field_shown_name(key, shown, &builder->scratch);
        if (name.data == NULL)
            builder_run_out_of_memory(builder);
        else if (plan_mentions(plan, &parent->resolved, name))
            return shown;
    }
    return 0;
}

/* The column keeps its old name here, and takes the new one in every builder that learns of it. */
static void show_more(rowmill_builder *builder, column *field, unsigned shown)
{
    struct builder_state *state = builder->state;
    if ((shown & ~field->shown) == 0 || state->is_frozen)
        return;
    field->shown |= (uint8_t)shown;
    name_index_remove_name(builder, field);
    state->has_learned = state->has_lost_values = state->has_renamed = true;
}

/* Makes earlier fields of this name show what tells them from `key`, and returns what it must. */
static unsigned meet_namesakes(rowmill_builder *builder, const field_key *key, column *latest)
{
    bool meets_element = latest != NULL && latest->has_element_namesake;
    unsigned shown = key->role == ROLE_ATTRIBUTE && meets_element ? SHOW_AT_SIGN : 0;
    for (column *other = latest; other != NULL; other = other->namesake) {
        shown |= shown_beside(key, &other->key);
        show_more(builder, other, shown_beside(&other->key, key));
        /* Those before it have met a field of this role already. */
        if (other->key.role == key->role)
            break;
    }
    return shown;
}

/* The text of an element stands for the element in whatever the plan asks of a plain value. */
static void inherit_for_text(const column *element, resolution *text)
{
    const resolution *outer = &element->resolved;
    if (element->parent == NULL)
        return;
    bool is_plain = element->declared != NULL && element->declared->form == DECLARED_PLAIN;
    if (is_plain) {
        text->declared = element->declared;
        text->kept = outer->kept;
        text->unknown = false;
    }
    if (is_plain || outer->written.date_format != NULL || outer->written.timestamp_format != NULL)
        text->written = outer->written;
    text->dictionary |= outer->dictionary;
    if (text->filter_input < 0)
        text->filter_input = outer->filter_input;
    text->wanted |= text->kept || text->filter_input >= 0;
}

static bool resolve(rowmill_builder *builder, const column *parent, const field_key *key,
                    unsigned shown, arena *memory, resolution *resolved)
{
    const builder_settings *settings = &builder->state->settings;
    rowmill_text name = field_shown_name(key, shown, memory);
    if (name.data == NULL || !plan_resolve(settings->plan, &parent->resolved, name,
                                           key->role != ROLE_RESOLVED, memory, resolved)) {
        builder_run_out_of_memory(builder);
        return false;
    }
    if (key->role == ROLE_TEXT)
        inherit_for_text(parent, resolved);
    if (settings->ignores_filter)
        resolved->filter_input = -1;
    if (settings->skips_values) {
        resolved->wanted &= settings->plan->filter != NULL;
        resolved->kept = false;
    }
    return true;
}

static void make_alias(rowmill_builder *builder, column *field, column *target)
{
    field->form = FORM_ALIAS;
    field->target = target;
    /* Whatever the open row has put there came through the target itself. */
    if (!target->shared)
        target->writer = target;
    target->shared = true;
    if (target->resolved.filter_input >= 0)
        builder->row_filter.trusts_verdicts = false;
    column_choose_route(builder, target);
}

static void make_stored(rowmill_builder *builder, column *parent, column *field)
{
    struct builder_state *state = builder->state;
    if (!name_index_add_name(builder, parent, field)) {
        builder_run_out_of_memory(builder);
        state->is_broken = true;
    } else if (column_add_member(builder, parent, field)) {
        state->stored_count++;
        field->declared = field->resolved.declared;
        column_start(builder, field);
    }
}

static bool is_within_limits(rowmill_builder *builder, const column *parent)
{
    const table_plan *plan = builder->state->settings.plan;
    if (builder->state->stored_count >= plan->max_columns)
        builder_fail(builder, NULL, ROWMILL_LIMIT_ERROR,
                     "more than %lld columns (raise max_columns, or select some with columns; if "
                     "the names are the ids of records, give rows a path that ends in /*)",
                     (long long)plan->max_columns);
    else if (parent->depth >= plan->max_depth)
        builder_fail(builder, NULL, ROWMILL_LIMIT_ERROR,
                     "nested more than %lld deep (raise max_depth)", (long long)plan->max_depth);
    else if (builder->row->capacity > 0 && parent->scope == builder->row) {
        builder->state->new_columns++;
        builder_affords_new_columns(builder, builder->row->capacity);
    }
    return !builder_has_failed(builder);
}

static bool plan_wants(rowmill_builder *builder, const column *parent, const field_key *key,
                       unsigned shown)
{
    resolution resolved;
    return builder_scratch(builder, 0) != NULL &&
           resolve(builder, parent, key, shown, &builder->scratch, &resolved) &&
           (resolved.wanted || resolved.unknown);
}

static column *add_field(rowmill_builder *builder, column *parent, const field_key *key,
                         unsigned shown)
{
    struct builder_state *state = builder->state;
    column *namesake = name_index_find_namesake(builder, parent, key->name);
    shown |= shown_by_plan(builder, parent, key);
    shown |= meet_namesakes(builder, key, namesake);

    resolution resolved;
    /* Fields that store nothing are remembered only up to a limit, lest they fill memory. */
    bool has_slots_to_spare = state->skipped_count < state->settings.plan->max_columns;
    if (!(has_slots_to_spare || plan_wants(builder, parent, key, shown)) ||
        !resolve(builder, parent, key, shown, &state->names, &resolved))
        return NULL;
    column *target = resolved.wanted ? builder_find_member(builder, parent, resolved.name) : NULL;
    if (target != NULL && (key->role == ROLE_RESOLVED || target->key.role == ROLE_RESOLVED))
        return name_index_add_key(builder, parent, key, target, &(field_key){0}) ? target : NULL;
    if (state->is_frozen && resolved.kept && (target == NULL || namesake != NULL)) {
        resolved.unknown = true;
        resolved.kept = resolved.wanted = false;
    }
    if (!resolved.wanted && !has_slots_to_spare && state->settings.plan->ignores_unknown)
        return NULL;
    if (resolved.wanted && target == NULL && !is_within_limits(builder, parent))
        return NULL;

    column *field = column_new(builder, parent);
    if (field == NULL || !name_index_add_key(builder, parent, key, field, &field->key))
        return NULL;
    field->resolved = resolved;
    field->shown = (uint8_t)shown;
    field->namesake = namesake;
    if (key->role == ROLE_TEXT)
        parent->text_member = field;
    field->has_element_namesake =
        key->role == ROLE_ELEMENT || (namesake != NULL && namesake->has_element_namesake);
    if (!ARRAY_PUSH(&parent->fields, field) || !name_index_add_namesake(builder, parent, field)) {
        builder_run_out_of_memory(builder);
        state->is_broken = true;
    } else if (!resolved.wanted) {
        state->skipped_count++;
    } else if (target != NULL) {
        make_alias(builder, field, target);
    } else {
        make_stored(builder, parent, field);
    }
    column_choose_route(builder, field);
    return field;
}

column *builder_find_shown_field(rowmill_builder *builder, column *parent, const field_key *key,
                                 unsigned shown)
{
    if (parent->form == FORM_ALIAS)
        parent = parent->target;
    column *field = name_index_find(builder, parent, key);
    if (field != NULL) {
        show_more(builder, field, shown);
        return field;
    }
    /* The row of an invalid name is refused where it ends. */
    if (!builder_has_failed(builder) && text_find_invalid_utf8(key->name) == key->name.size &&
        text_find_invalid_utf8(key->prefix) == key->prefix.size &&
        column_make_struct(builder, parent)) {
        /* Becoming a struct may have made the text field. */
        field = name_index_find(builder, parent, key);
        if (field == NULL)
            field = add_field(builder, parent, key, shown);
    }
    return field != NULL ? field : builder->state->nowhere;
}

column *builder_find_field(rowmill_builder *builder, column *parent, const field_key *key)
{
    column *field = name_index_find(builder, parent, key);
    return LIKELY(field != NULL) ? field : builder_find_shown_field(builder, parent, key, 0);
}

bool builder_wants_name(rowmill_builder *builder, const column *parent, rowmill_text name)
{
    const field_key key = {.name = name, .role = ROLE_MEMBER};
    parent = column_behind(parent);
    const column *field = name_index_find(builder, parent, &key);
    if (field != NULL || parent->form == FORM_SKIPPED)
        return field != NULL && column_is_wanted(field);
    return plan_wants(builder, parent, &key, 0);
}

column *builder_find_text_field(rowmill_builder *builder, column *element)
{
    if (element->text_member != NULL)
        return element->text_member;
    const field_key key = {.name = TEXT("_text"), .role = ROLE_TEXT};
    return builder_find_field(builder, element, &key);
}

void column_retire(rowmill_builder *builder, column *field)
{
    struct builder_state *state = builder->state;
    for (size_t i = 0; i < field->fields.count; i++)
        column_retire(builder, field->fields.items[i]);
    if (field->form == FORM_LIST)
        column_retire(builder, field->members.items[0]);
    name_index_remove(builder, field);
    buffers_free(&field->entries);
    field->members.count = field->fields.count = 0;
    field->written_word = &state->no_mask;
    field->written_bit = 0;
    field->text_member = NULL;
    field->form = FORM_SKIPPED;
    field->resolved.unknown = false;
    column_choose_route(builder, field);
}

void builder_keep_columns(rowmill_builder *builder)
{
    builder->state->newest_columns_row = -1;
}
