/* A field that appears for the first time goes through three steps:
 *
 *   key --qualify--> name in the source --plan--> name in the output --> stored, alias or skipped
 *
 * A name is qualified, as "@id" or "dc:title", only if it conflicts with another field's or the
 * user spells it that way. A conflict can appear late in the input, after the plan has been applied
 * to the bare name. The builder then reports that a name has changed, and its owner starts again
 * with a builder that uses the qualified name from the first row.
 *
 * This file and widen.c call each other, because a new field needs a form, and a change of form
 * creates and retires fields. */
#include "table/column/fields.h"

#include <assert.h>

#include "base/stack.h"
#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/name_index.h"
#include "table/column/put_route.h"
#include "table/column/storage.h"
#include "table/column/widen.h"

enum { MAX_NUMBERED_SPACES = 256 };

column *column_new(rowmill_builder *builder, column *parent)
{
    struct builder_state *state = builder->state;
    column *field = arena_allocate(&state->names, sizeof *field);
    if (field == NULL || !ARRAY_PUSH(&state->slots, field)) {
        builder_fail_out_of_memory(builder);
        return NULL;
    }
    *field = (column){.route = ROUTE_SKIP,
                      .inline_route = ROUTE_SKIP,
                      .form = FORM_SKIPPED,
                      .written_word = &state->no_mask,
                      .takes.kind = NO_VALUE_KIND,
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
    state->changes.any = true;
    return field;
}

column *builder_misnamed_column(rowmill_builder *builder, const column *parent)
{
    struct builder_state *state = builder->state;
    if (!state->checks_text || parent->form == FORM_SKIPPED)
        return state->discard;
    if (state->misnamed == NULL && (state->misnamed = column_new(builder, builder->row)) != NULL) {
        state->misnamed->resolved.unknown = true;
        column_choose_route(builder, state->misnamed);
    }
    return state->misnamed != NULL ? state->misnamed : state->discard;
}

/* Arrow's field names end at a zero byte, so one in a key is spelled like this. */
#define ZERO_IN_NAME TEXT("\\u0000")

static size_t size_in_name(rowmill_text text)
{
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++)
        size += text.data[i] == '\0' ? ZERO_IN_NAME.size : 1;
    return size;
}

static char *put_in_name(char *end, rowmill_text text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '\0')
            end = mempcpy(end, ZERO_IN_NAME.data, ZERO_IN_NAME.size);
        else
            *end++ = text.data[i];
    }
    return end;
}

rowmill_text field_qualified_name(const field_key *key, unsigned qualifiers, arena *memory)
{
    bool has_prefix = (qualifiers & QUALIFIER_PREFIX) != 0 && key->prefix.size > 0;
    char *name = arena_allocate(memory, size_in_name(key->prefix) + size_in_name(key->name) + 3);
    if (name == NULL)
        return (rowmill_text){NULL, 0};
    char *end = name;
    if (qualifiers & QUALIFIER_AT_SIGN)
        *end++ = '@';
    if (has_prefix) {
        end = put_in_name(end, key->prefix);
        *end++ = ':';
    }
    end = put_in_name(end, key->name);
    *end = '\0';
    return text_between(name, end);
}

static bool is_markup(const field_key *key)
{
    return (key->role == ROLE_ATTRIBUTE || key->role == ROLE_ELEMENT) && !field_is_carried(key);
}

unsigned field_possible_qualifiers(const field_key *key)
{
    return (key->role == ROLE_ATTRIBUTE ? QUALIFIER_AT_SIGN : 0U) |
           (key->prefix.size > 0 ? QUALIFIER_PREFIX : 0U);
}

/* Returns the qualifiers with which the plan mentions the field. A user who writes "@id" or
 * "dc:title" gets that name even if there is no conflict. The plan may also know of a conflict that
 * is yet to come. */
static unsigned qualifiers_in_plan(rowmill_builder *builder, const column *parent,
                                   const field_key *key)
{
    const table_plan *plan = builder->state->settings.plan;
    if (!plan->names_columns && plan->schema == NULL)
        return 0;
    unsigned possible = field_possible_qualifiers(key);
    /* This visits every non-empty subset of the possible bits, the fullest first. */
    for (unsigned qualifiers = possible; qualifiers > 0; qualifiers = (qualifiers - 1) & possible) {
        rowmill_text name = field_qualified_name(key, qualifiers, &builder->scratch);
        if (name.data == NULL)
            builder_fail_out_of_memory(builder);
        else if (plan_mentions(plan, &parent->resolved, name) ||
                 plan_expects_clash(plan, &parent->resolved, name, key->role == ROLE_ATTRIBUTE))
            return qualifiers;
    }
    return 0;
}

/* Returns the qualifiers that `key` needs to differ from `other`, which has the same bare name. */
static unsigned qualifiers_against(rowmill_builder *builder, const column *parent,
                                   const field_key *key, const field_key *other)
{
    if (field_is_pivoted(key))
        return qualifiers_in_plan(builder, parent, other) == 0 ? QUALIFIER_PREFIX : 0;
    if (field_is_pivoted(other) || !is_markup(key) || !is_markup(other))
        return 0;
    if (key->role == other->role)
        return key->prefix.size > 0 ? QUALIFIER_PREFIX : 0;
    return key->role == ROLE_ATTRIBUTE ? QUALIFIER_AT_SIGN : 0;
}

/* Adds qualifiers to an existing field. The column keeps its old output name in this builder. The
 * new name takes effect in every builder that is made from this one's schema. */
static void add_qualifiers(rowmill_builder *builder, column *field, unsigned qualifiers)
{
    struct builder_state *state = builder->state;
    if ((qualifiers & ~field->qualifiers) == 0 || state->is_frozen)
        return;
    field->qualifiers |= (uint8_t)qualifiers;
    name_index_remove_name(builder, field);
    state->changes.any = state->changes.dropped_values = state->changes.renamed_field = true;
}

/* Qualifies the earlier fields that have the same bare name as `key`, and returns the qualifiers
 * that `key` itself needs. */
static unsigned qualify_namesakes(rowmill_builder *builder, const column *parent,
                                  const field_key *key, column *latest)
{
    bool has_element = latest != NULL && latest->has_element_namesake;
    unsigned qualifiers = key->role == ROLE_ATTRIBUTE && has_element ? QUALIFIER_AT_SIGN : 0;
    for (column *other = latest; other != NULL; other = other->namesake) {
        qualifiers |= qualifiers_against(builder, parent, key, &other->key);
        add_qualifiers(builder, other, qualifiers_against(builder, parent, &other->key, key));
        /* The earlier ones were already qualified against this field, which has the same role. */
        if (other->key.role == key->role && !field_is_pivoted(key) &&
            !field_is_pivoted(&other->key))
            break;
    }
    return qualifiers;
}

/* An option that treats an element as a plain value, such as a type or a filter, applies to the
 * element's text field. */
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

/* Asks the plan what becomes of the field. The names in `resolved` live in `memory`. */
static bool resolve(rowmill_builder *builder, const column *parent, const field_key *key,
                    unsigned qualifiers, arena *memory, resolution *resolved)
{
    const builder_settings *settings = &builder->state->settings;
    rowmill_text name = field_qualified_name(key, qualifiers, memory);
    if (name.data == NULL || !plan_resolve(settings->plan, &parent->resolved, name,
                                           key->role != ROLE_RESOLVED, memory, resolved)) {
        builder_fail_out_of_memory(builder);
        return false;
    }
    if (key->role == ROLE_TEXT)
        inherit_for_text(parent, resolved);
    /* The filter will need the types of its columns, even of those that the output leaves out. */
    if (settings->ignores_filter)
        resolved->kept |= resolved->is_filtered;
    if (settings->skips_values) {
        resolved->wanted = resolved->is_filtered;
        resolved->unknown &= !resolved->goes_to_rest;
        resolved->kept = resolved->goes_to_rest = false;
    }
    return true;
}

/* Makes `field` store its values in `target`, which has the same output name. */
static void make_alias(rowmill_builder *builder, column *field, column *target)
{
    assert(target->form != FORM_ALIAS);
    field->form = FORM_ALIAS;
    field->target = target;
    /* Until now it had no alias, so any value in the open row was put by the target itself. */
    if (!target->shared)
        target->writer = target;
    target->shared = true;
    if (target->resolved.filter_input >= 0)
        builder->row_filter.trusts_verdicts = false;
    column_choose_route(builder, target);
}

/* Whether an option names the element's "_text". The element is then a struct from the start, so
 * that the option also applies to the rows in which it is a leaf. */
static bool has_named_text(const rowmill_builder *builder, const column *field)
{
    const builder_settings *settings = &builder->state->settings;
    return field->key.role == ROLE_ELEMENT && settings->reads_input && field->declared == NULL &&
           !field->is_map &&
           (field->resolved.has_text_member ||
            (settings->plan->names_columns &&
             plan_mentions(settings->plan, &field->resolved, TEXT("_text"))));
}

static void make_stored(rowmill_builder *builder, column *parent, column *field)
{
    struct builder_state *state = builder->state;
    if (!name_index_add_name(builder, parent, field)) {
        builder_fail_out_of_memory(builder);
        state->is_broken = true;
    } else if (column_add_member(builder, parent, field)) {
        state->stored_count++;
        field->declared = field->resolved.declared;
        field->model = field->resolved.model;
        field->adds_list = field->resolved.adds_list && field->key.role != ROLE_ATTRIBUTE &&
                           field->key.role != ROLE_TEXT;
        column_start(builder, field);
        if (has_named_text(builder, field))
            column_make_struct(builder, field);
    }
}

/* Checks that `parent` may have one more stored column, and fails the row if not. */
static bool is_within_limits(rowmill_builder *builder, const column *parent)
{
    const table_plan *plan = builder->state->settings.plan;
    if (builder->state->stored_count >= plan->max_columns)
        builder_fail(
            builder, NULL, ROWMILL_LIMIT_ERROR,
            "more than %lld columns (raise max_columns, or select some with columns; if "
            "the names are the ids of records, give rows a path that ends in /*, or declare their "
            "parent as a map in types)",
            (long long)plan->max_columns);
    else if (parent->depth >= plan->max_depth)
        builder_fail(builder, NULL, ROWMILL_LIMIT_ERROR,
                     "nested more than %lld deep (raise max_depth)", (long long)plan->max_depth);
    else if (!stack_holds_depth(parent->depth))
        builder_fail(builder, NULL, ROWMILL_LIMIT_ERROR, STACK_DEPTH_MESSAGE);
    else
        builder_count_new_column(builder, parent);
    return !builder_has_failed(builder);
}

/* Whether the field would be stored, filtered on or reported as unknown. It uses only scratch
 * memory. */
static bool plan_wants(rowmill_builder *builder, const column *parent, const field_key *key,
                       unsigned qualifiers)
{
    resolution resolved;
    return builder_scratch(builder, 0) != NULL &&
           resolve(builder, parent, key, qualifiers, &builder->scratch, &resolved) &&
           (resolved.wanted || resolved.unknown);
}

static bool is_past_space_limit(const rowmill_builder *builder, const field_key *key)
{
    return builder->state->space_count >= MAX_NUMBERED_SPACES && key->space.size > 0;
}

/* Elements in different namespaces share a column if they have the same prefix. An input may have
 * endless namespaces, so past a limit such a key gets no alias, and stands for that column itself.
 * Returns the column, or NULL. */
static column *find_column_of_prefix(rowmill_builder *builder, const column *parent,
                                     const field_key *key, unsigned qualifiers)
{
    resolution resolved;
    if (!is_past_space_limit(builder, key) || builder_scratch(builder, 0) == NULL ||
        !resolve(builder, parent, key, qualifiers, &builder->scratch, &resolved))
        return NULL;
    column *target = resolved.wanted ? builder_find_member(builder, parent, resolved.name) : NULL;
    return target != NULL && target->key.role == key->role && target->key.space.size > 0 &&
                   field_is_pivoted(&target->key) == field_is_pivoted(key) &&
                   text_equals(target->key.name, key->name) &&
                   text_equals(target->key.prefix, key->prefix)
               ? target
               : NULL;
}

/* Creates the column for a new key. Returns NULL if the field gets no column, or the row has
 * failed. */
static column *add_field(rowmill_builder *builder, column *parent, const field_key *key,
                         unsigned qualifiers)
{
    struct builder_state *state = builder->state;
    /* The key comes from a schema that was inferred under another plan. */
    if (field_is_computed(key) && !filter_computes(state->settings.plan->filter, key->name))
        return NULL;
    column *namesake = name_index_find_namesake(builder, parent, key->name);
    qualifiers |= qualifiers_in_plan(builder, parent, key);
    qualifiers |= qualify_namesakes(builder, parent, key, namesake);

    column *same = find_column_of_prefix(builder, parent, key, qualifiers);
    if (same != NULL)
        return same;

    resolution resolved;
    /* Only a limited number of skipped fields get a column, or an input with endless distinct names
     * would fill the memory. */
    bool has_slots_to_spare = state->skipped_count < state->settings.plan->max_columns &&
                              !is_past_space_limit(builder, key);
    if (!(has_slots_to_spare || plan_wants(builder, parent, key, qualifiers)) ||
        !resolve(builder, parent, key, qualifiers, &state->names, &resolved))
        return NULL;
    column *target = resolved.wanted ? builder_find_member(builder, parent, resolved.name) : NULL;
    if (target != NULL && field_is_computed(&target->key) &&
        (key->role != ROLE_RESOLVED || state->settings.reads_input)) {
        builder_fail(builder, target, ROWMILL_PLAN_ERROR,
                     "compute makes it, but the input has it too (rename the input's column)");
        return NULL;
    }
    /* A field that is given by its output name is the same field, so it needs no alias. */
    if (target != NULL && (key->role == ROLE_RESOLVED || target->key.role == ROLE_RESOLVED))
        return name_index_add_key(builder, parent, key, target, &(field_key){0}) ? target : NULL;
    /* A frozen schema can neither gain a column nor rename one. Its output has the expected ones
     * already. */
    bool is_foreseen = resolved.is_expected && target == NULL;
    if (state->is_frozen && resolved.kept && !is_foreseen && (target == NULL || namesake != NULL)) {
        resolved.unknown = true;
        resolved.kept = resolved.wanted = false;
    }
    if (!resolved.wanted && !resolved.goes_to_rest && !has_slots_to_spare &&
        state->settings.plan->ignores_unknown)
        return NULL;
    if (resolved.wanted && target == NULL && !is_within_limits(builder, parent))
        return NULL;

    column *field = column_new(builder, parent);
    if (field == NULL || !name_index_add_key(builder, parent, key, field, &field->key))
        return NULL;
    field->resolved = resolved;
    field->qualifiers = (uint8_t)qualifiers;
    field->namesake = namesake;
    if (key->role == ROLE_TEXT)
        parent->text_member = field;
    field->has_element_namesake =
        (key->role == ROLE_ELEMENT && is_markup(key) && !field_is_pivoted(key)) ||
        (namesake != NULL && namesake->has_element_namesake);
    /* The keys of `rest` may be endless too. Past the limit they stay out of the schema, and so
     * last only as long as this builder. */
    bool is_listed = has_slots_to_spare || resolved.wanted || !resolved.goes_to_rest;
    if ((is_listed && !ARRAY_PUSH(&parent->fields, field)) ||
        !name_index_add_namesake(builder, parent, field)) {
        builder_fail_out_of_memory(builder);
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

column *builder_find_qualified_field(rowmill_builder *builder, column *parent, const field_key *key,
                                     unsigned qualifiers)
{
    if (parent->form == FORM_ALIAS)
        parent = parent->target;
    column *field = name_index_find(builder, parent, key);
    if (field != NULL) {
        add_qualifiers(builder, field, qualifiers);
        return field;
    }
    assert(!parent->is_map);
    if (text_find_invalid_utf8(key->name) < key->name.size ||
        text_find_invalid_utf8(key->prefix) < key->prefix.size)
        return builder_misnamed_column(builder, parent);
    if (!builder_has_failed(builder) && column_make_struct(builder, parent)) {
        /* Turning the parent into a struct may have created this very field, if it is the text. */
        field = name_index_find(builder, parent, key);
        if (field == NULL)
            field = add_field(builder, parent, key, qualifiers);
    }
    return field != NULL ? field : builder->state->discard;
}

column *builder_find_field(rowmill_builder *builder, column *parent, const field_key *key)
{
    column *field = name_index_find(builder, parent, key);
    return LIKELY(field != NULL) ? field : builder_find_qualified_field(builder, parent, key, 0);
}

bool builder_wants_name(rowmill_builder *builder, const column *parent, rowmill_text name)
{
    const field_key key = {.name = name, .role = ROLE_MEMBER};
    parent = column_follow_alias(parent);
    const column *field = name_index_find(builder, parent, &key);
    if (field != NULL || parent->form == FORM_SKIPPED)
        return field != NULL && column_is_wanted(field);
    return plan_wants(builder, parent, &key, 0);
}

static bool gains_second_pivot(const column *field, rowmill_text element)
{
    return !text_equals(field->key.prefix, element) && field_is_pivoted(&field->key) &&
           !field->has_several_pivots;
}

void column_note_pivot(rowmill_builder *builder, column *field, rowmill_text element)
{
    if (gains_second_pivot(field, element))
        field->has_several_pivots = builder->state->changes.any = true;
}

column *builder_find_known_pivot(const rowmill_builder *builder, const column *parent,
                                 const field_key *key)
{
    column *field = name_index_find(builder, parent, key);
    return field != NULL && !gains_second_pivot(field, key->prefix) ? field : NULL;
}

column *builder_find_text_field(rowmill_builder *builder, column *element)
{
    if (element->text_member != NULL)
        return element->text_member;
    const field_key key = {.name = TEXT("_text"), .role = ROLE_TEXT};
    return builder_find_field(builder, element, &key);
}

static void column_retire(rowmill_builder *builder, column *field)
{
    struct builder_state *state = builder->state;
    column_retire_members(builder, field);
    name_index_remove(builder, field);
    buffers_free(&field->entries);
    field->members.count = field->fields.count = 0;
    field->written_word = &state->no_mask;
    field->written_bit = 0;
    field->text_member = NULL;
    field->form = FORM_SKIPPED;
    field->resolved.unknown = field->resolved.goes_to_rest = false;
    column_choose_route(builder, field);
}

void column_retire_members(rowmill_builder *builder, column *parent)
{
    for (size_t i = 0; i < parent->fields.count; i++)
        column_retire(builder, parent->fields.items[i]);
    for (size_t i = 0; parent->form == FORM_LIST && i < parent->members.count; i++)
        column_retire(builder, parent->members.items[i]);
    if (parent->form == FORM_STRUCT)
        builder->state->stored_count -= (int64_t)parent->members.count;
    parent->is_map = false;
}

void builder_keep_columns(rowmill_builder *builder)
{
    builder->state->newest_columns_row = -1;
}
