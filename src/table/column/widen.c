/* The builder sees the values of a column one at a time, so the column starts narrow and widens
 * when a value does not fit:
 *
 *   plain   -> a wider type    an integer column meets 2.5
 *   element -> struct          a leaf meets an attribute or a child; its text moves to "_text"
 *   element -> list            the element occurs twice in one row
 *   struct  -> map             it has too many members (see wide_structs.h)
 *   any     -> source text     a JSON value is a number in one row and an object in another
 *
 * Stored values are converted where that is exact. Where it is not, they are replaced by nulls and
 * the builder reports that it has lost values, so that its owner reads them again. A builder whose
 * rows cannot be read again refuses such a change.
 *
 * The result must not depend on where the input is split, because workers read its parts separately
 * and their schemas are merged through these same functions. */
#include "table/column/widen.h"

#include <assert.h>

#include "base/stack.h"
#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/fields.h"
#include "table/column/put_route.h"
#include "table/column/settle.h"
#include "table/column/sparse.h"
#include "table/column/storage.h"

/* The kinds of value that a format such as JSON distinguishes. One typed column cannot mix them. */
enum { DISTINCT_KINDS = TEXT_STRING | TEXT_NUMBER | TEXT_BOOL };

static const value_type STRING = {.id = TYPE_STRING};

static bool is_element(const column *field)
{
    return field->key.role == ROLE_ELEMENT;
}

/* Returns what the options say of the column's form, or NULL. */
static const declared_type *described(const column *field)
{
    return field->declared != NULL ? field->declared : field->model;
}

/* Empties the column and gives it a new form. For a list, the caller must then add the item. */
static void reset_form(rowmill_builder *builder, column *field, column_form form, value_type type)
{
    column_retire_members(builder, field);
    builder->shape_epoch += field->members.count > 0 || form == FORM_SOURCE;
    builder->state->changes.any = true;
    field->members.count = field->fields.count = 0;
    field->length = field->capacity = 0;
    field->text_member = NULL;
    field->form = (uint8_t)form;
    if (form == FORM_STRUCT) {
        column_clear_members(builder, field);
        column_replace_entries(builder, field, buffers_of_structs());
    } else {
        column_replace_entries(builder, field,
                               form == FORM_LIST ? buffers_of_lists() : buffers_of(type));
    }
    column_choose_route(builder, field);
}

static void add_keys(rowmill_builder *builder, column *map)
{
    column *keys = column_new(builder, map);
    if (keys == NULL || !ARRAY_PUSH(&map->members, keys)) {
        builder_fail_out_of_memory(builder);
        builder->state->is_broken = true;
        return;
    }
    map->is_map = true;
    keys->resolved = map->resolved;
    keys->resolved.dictionary = false;
    reset_form(builder, keys, FORM_PLAIN, STRING);
    /* The values in an element are its children. Those that are declared as nested may be leaves
     * too, as any element may. */
    column *value = map->members.items[0];
    if (is_element(map) && described(value) != NULL && described(value)->form >= DECLARED_STRUCT)
        value->key.role = ROLE_ELEMENT;
}

/* Makes the column a list or map that adapters open and close, such as a JSON array. */
static void make_explicit_list(rowmill_builder *builder, column *list, bool is_map)
{
    column *item = column_new(builder, list);
    if (item == NULL || !ARRAY_RESERVE(&list->members, 1)) {
        builder_fail_out_of_memory(builder);
        builder->state->is_broken = true;
        return;
    }
    reset_form(builder, list, FORM_LIST, STRING);
    item->scope = list;
    item->resolved = list->resolved;
    /* If the options did not describe a list here, they describe its items. */
    item->declared =
        list->adds_list || list->declared == NULL ? list->declared : list->declared->members;
    item->model = list->model != NULL && list->model->form == DECLARED_LIST ? list->model->members
                                                                            : list->model;
    if (list->adds_list)
        list->declared = NULL;
    list->members.items[list->members.count++] = item;
    if (is_map)
        add_keys(builder, list);
    column_start(builder, item);
}

/* Moves the column and everything inside it to another scope, and drops their values. */
static void move_to_scope(rowmill_builder *builder, column *field, column *scope)
{
    if (field->is_sparse) {
        field->scope->scope = scope->is_sparse_scope ? scope->scope : scope;
        field->scope->length = field->scope->capacity = 0;
        scope = field->scope;
    }
    field->scope = scope;
    field->absences = 0;
    buffers_free(&field->entries);
    if (field->form == FORM_LIST) {
        field->length = field->capacity = 0;
        scope = field;
    }
    for (size_t i = 0; i < field->members.count; i++)
        move_to_scope(builder, field->members.items[i], scope);
}

/* Inserts a list between the column and its parent. The column becomes the list's item, so the
 * pointers that adapters hold to it stay valid. */
static bool wrap_in_list(rowmill_builder *builder, column *item)
{
    assert(!item->parent->repeats);
    column *parent = item->parent;
    column *list = column_new(builder, parent);
    if (list == NULL || !ARRAY_PUSH(&list->members, item)) {
        builder_fail_out_of_memory(builder);
        return false;
    }
    list->form = FORM_LIST;
    list->kinds = KIND_LIST;
    list->repeats = true;
    list->key = item->key;
    list->resolved = item->resolved;
    list->written_word = item->written_word;
    list->written_bit = item->written_bit;
    for (size_t i = 0; i < parent->members.count; i++)
        if (parent->members.items[i] == item)
            parent->members.items[i] = list;
    for (size_t i = 0; i < parent->fields.count; i++)
        if (parent->fields.items[i] == item)
            parent->fields.items[i] = list;
    column_pass_layout_on(item, list);
    column_replace_entries(builder, list, buffers_of_lists());

    builder->state->changes.dropped_values |= item->kinds != 0;
    item->parent = list;
    item->written_word = &builder->state->no_mask;
    item->written_bit = 0;
    move_to_scope(builder, item, list);
    column_choose_route(builder, item);
    return true;
}

/* Makes an element the item of a list, if the options ask for one. Wrapping an element drops its
 * values, so a builder that cannot read its rows again always makes the list at once. */
static void start_repeating(rowmill_builder *builder, column *element)
{
    const declared_type *type = described(element);
    bool is_described = type != NULL && type->form == DECLARED_LIST && !type->is_map;
    bool is_early = element->declared == NULL && !builder->state->settings.reads_input;
    if (!(is_described || element->adds_list || is_early) || !wrap_in_list(builder, element))
        return;
    element->adds_list = false;
    if (is_described) {
        element->parent->declared = element->declared;
        element->parent->model = element->model;
        *(element->declared != NULL ? &element->declared : &element->model) = type->members;
    }
}

static void start_plain(rowmill_builder *builder, column *field)
{
    const declared_type *fixed =
        field->declared != NULL ? field->declared : field->resolved.leaf_type;
    if (field->is_inferred)
        field->seen = evidence_new(field->model != NULL ? &field->model->type : NULL,
                                   builder->state->settings.plan->prefers_decimals);
    field->mixed = is_element(field) && field->declared != NULL && fixed->type.id == TYPE_STRING;
    reset_form(builder, field, FORM_PLAIN,
               fixed != NULL ? fixed->type : evidence_type(&field->seen));
}

void column_start(rowmill_builder *builder, column *field)
{
    field->kinds = 0;
    field->seen = (evidence){0};
    field->first_misfit = (misfit){0};
    field->text_seen = NO_TEXT;
    if (field_may_repeat(&field->key) && !column_is_item(field))
        start_repeating(builder, field);

    const declared_type *type = described(field);
    field->is_inferred = field->declared == NULL && field->resolved.leaf_type == NULL &&
                         !column_is_dictionary(field) &&
                         builder->state->settings.plan->infer != INFER_NONE;
    column_narrow_spelling(builder, field);
    switch (field->adds_list ? DECLARED_LIST : type != NULL ? type->form : DECLARED_PLAIN) {
    case DECLARED_PLAIN:
        start_plain(builder, field);
        break;
    case DECLARED_RAW:
        reset_form(builder, field, FORM_SOURCE, STRING);
        break;
    case DECLARED_STRUCT:
        reset_form(builder, field, FORM_STRUCT, STRING);
        break;
    case DECLARED_LIST:
        make_explicit_list(builder, field, !field->adds_list && type->is_map);
        break;
    }
}

static bool may_reshape(const rowmill_builder *builder, const column *field)
{
    /* A column that only the filter reads is not in the output, so it can change even when the
     * schema is frozen. */
    return field->form <= FORM_LIST && !(builder->state->is_frozen && field->resolved.kept) &&
           !builder_has_failed(builder);
}

/* Whether the column is committed to its current form. An input row that is not kept can still have
 * made it a struct or list. That form must conflict with later values just as it would with earlier
 * ones, or the result would depend on where the input is split. */
static bool has_values_or_shape(const rowmill_builder *builder, const column *field)
{
    return column_has_values(field) || (builder->state->settings.reads_input &&
                                        field->form != FORM_PLAIN && !is_element(field));
}

bool column_make_source(rowmill_builder *builder, column *field)
{
    if (field->form == FORM_SOURCE)
        return true;
    /* A format that puts TEXT_PLAIN, such as CSV, has no source text to offer instead. */
    if (!may_reshape(builder, field) || field->declared != NULL || (field->kinds & TEXT_PLAIN) ||
        !builder->state->settings.reads_input)
        return false;
    builder->state->changes.dropped_values |= has_values_or_shape(builder, field);
    reset_form(builder, field, FORM_SOURCE, STRING);
    return true;
}

/* Turns an element that has had only text into a struct. Its text field inherits what has been
 * inferred from that text. */
static void turn_leaf_into_struct(rowmill_builder *builder, column *element)
{
    const column leaf = *element;
    builder->state->changes.dropped_values |= column_has_values(element);
    element->kinds = column_has_values(element) ? KIND_STRUCT : element->kinds;
    element->seen = (evidence){0};
    reset_form(builder, element, FORM_STRUCT, STRING);
    if (leaf.text_seen == NO_TEXT && !(leaf.mixed && column_has_values(&leaf)))
        return;
    column *text = builder_find_text_field(builder, element);
    if (text->form != FORM_PLAIN)
        return;
    text->kinds = leaf.kinds;
    text->text_seen = leaf.text_seen;
    text->first_misfit = leaf.first_misfit;
    column_note_loan(builder, text, leaf.loan);
    evidence seen = text->seen;
    if (text->is_inferred && evidence_join(&seen, &leaf.seen))
        column_adopt_evidence(builder, text, &seen);
    column_choose_route(builder, text);
}

bool column_make_struct(rowmill_builder *builder, column *field)
{
    if (field->form == FORM_STRUCT)
        return true;
    if (!may_reshape(builder, field))
        return false;
    bool can_lose_values = builder->state->settings.reads_input || !column_has_values(field);
    if (is_element(field) && field->form == FORM_PLAIN && can_lose_values)
        turn_leaf_into_struct(builder, field);
    else if (field->declared == NULL && !has_values_or_shape(builder, field))
        reset_form(builder, field, FORM_STRUCT, STRING);
    else
        column_make_source(builder, field);
    return field->form == FORM_STRUCT && !builder_has_failed(builder);
}

static column *make_list_or_map(rowmill_builder *builder, column *field, bool is_map)
{
    bool has_form = field->form == FORM_LIST && field->is_map == is_map;
    if (!has_form && may_reshape(builder, field) && field->declared == NULL) {
        if (has_values_or_shape(builder, field) && !(is_map && field->form == FORM_STRUCT))
            column_make_source(builder, field);
        else if (field->depth >= builder->state->settings.plan->max_depth)
            builder_fail(builder, field, ROWMILL_LIMIT_ERROR, "nested too deep (raise max_depth)");
        else if (!stack_holds_depth(field->depth))
            builder_fail(builder, NULL, ROWMILL_LIMIT_ERROR, STACK_DEPTH_MESSAGE);
        else
            make_explicit_list(builder, field, is_map);
    }
    return field->form == FORM_LIST && field->is_map == is_map ? field->members.items[0] : NULL;
}

column *column_make_list(rowmill_builder *builder, column *field)
{
    return make_list_or_map(builder, field, false);
}

column *column_make_map(rowmill_builder *builder, column *field)
{
    bool was_struct = field->form == FORM_STRUCT;
    column *value = make_list_or_map(builder, field, true);
    builder->state->changes.dropped_values |= was_struct && value != NULL;
    builder->state->has_inferred_map |= value != NULL && field->declared == NULL;
    return value;
}

bool column_make_repeated(rowmill_builder *builder, column *field)
{
    if (field->parent->repeats)
        return true;
    bool is_declared = field->declared != NULL && field->form != FORM_SOURCE;
    bool is_frozen = builder->state->settings.plan->schema != NULL ||
                     (builder->state->is_frozen && field->resolved.kept);
    return !is_declared && !is_frozen && wrap_in_list(builder, field);
}

/* Whether the element is declared as a struct without a text field. Mixed content is stored as text
 * alone, so all the declared fields would be empty. */
static bool is_declared_without_text(rowmill_builder *builder, column *element)
{
    return element->declared != NULL && element->declared->form == DECLARED_STRUCT &&
           builder_find_text_field(builder, element)->declared == NULL;
}

void builder_mark_mixed(rowmill_builder *builder, column *element)
{
    if (element->form == FORM_ALIAS)
        element = element->target;
    /* An element can be the alias of a plain column that is not an element. That column takes the
     * text as it is. */
    bool is_shared_plain = element->form == FORM_PLAIN && !is_element(element);
    if (element->mixed || element->form > FORM_STRUCT || is_shared_plain ||
        builder_has_failed(builder))
        return;
    if (!may_reshape(builder, element)) {
        builder_add_frozen_fault(builder, element, NULL, "it has text beside child elements");
        return;
    }
    if (is_declared_without_text(builder, element)) {
        builder_add_fault(builder, element, ROWMILL_SCHEMA_ERROR, NULL,
                          "it has text beside child elements (declare it as string or raw)");
        return;
    }
    element->mixed = true;
    /* Its child elements disappear, so an attribute that conflicted with one gets its bare name
     * back. */
    for (size_t i = 0; i < element->fields.count; i++)
        builder->state->changes.renamed_field |= is_element(element->fields.items[i]);
    builder->shape_epoch++;
    builder->state->changes.any = builder->state->changes.dropped_values = true;
    if (!column_make_struct(builder, element))
        return;
    /* The complete text has not been seen yet, so the text field becomes a string, which can hold
     * anything. */
    column *text = builder_find_text_field(builder, element);
    if (text->form != FORM_PLAIN)
        return;
    evidence seen = text->seen;
    evidence_observe_string(&seen);
    text->kinds |= TEXT_PLAIN;
    text->text_seen = SOME_TEXT;
    if (text->is_inferred)
        column_adopt_evidence(builder, text, &seen);
}

bool column_conflicts_with(const rowmill_builder *builder, const column *field, unsigned kinds)
{
    /* The kinds conflict if more than one of these bits is set. */
    unsigned distinct = (field->kinds | kinds) & DISTINCT_KINDS;
    return (distinct & (distinct - 1)) != 0 || (kinds & TEXT_SOURCE) != 0 ||
           (field->form != FORM_PLAIN && has_values_or_shape(builder, field));
}

bool column_admit_kinds(rowmill_builder *builder, column *field, unsigned kinds)
{
    bool is_frozen = builder->state->is_frozen;
    if (field->declared != NULL || (column_is_typed(field) && !(kinds & TEXT_SOURCE))) {
        if (field->form != FORM_PLAIN && field->form != FORM_SOURCE)
            return false;
    } else if (column_conflicts_with(builder, field, kinds)) {
        if (((kinds & TEXT_PLAIN) && field->form != FORM_SOURCE) ||
            !column_make_source(builder, field))
            return false;
    } else if (field->form == FORM_STRUCT || field->form == FORM_LIST) {
        if (is_frozen)
            return false;
        /* The struct or list has never had a value, so it can start again as a plain column. */
        field->model = NULL;
        field->adds_list = false;
        column_start(builder, field);
    } else if (is_frozen && !column_has_values(field) && field->model == NULL &&
               (kinds & (TEXT_NUMBER | TEXT_BOOL)) &&
               builder->state->settings.plan->infer != INFER_NONE) {
        return false;
    }
    builder->state->changes.any |= (kinds & ~field->kinds) != 0;
    field->kinds |= (uint8_t)kinds;
    column_choose_route(builder, field);
    return true;
}

bool column_adopt_evidence(rowmill_builder *builder, column *field, const evidence *seen)
{
    assert(field->is_inferred);
    struct builder_state *state = builder->state;
    value_type type = evidence_type(seen);
    bool is_same = type_equals(type, field->entries.type);
    bool keeps_values = field->entries.type.id == TYPE_STRING || !state->settings.reads_input ||
                        (type.id != TYPE_STRING && evidence_keeps_values(&field->seen, seen));
    if (state->is_frozen && !(is_same && keeps_values))
        return false;

    evidence before = field->seen;
    field->seen = *seen;
    column_narrow_spelling(builder, field);
    state->changes.any = true;
    conversion result = keeps_values ? CONVERTED : CONVERSION_LOSSY;
    if (keeps_values && !is_same)
        result = buffers_convert(&field->entries, state->settings.memory, field->scope->length,
                                 field->scope->capacity, type, &field->written_as);
    if (result == CONVERSION_LOSSY && state->settings.reads_input) {
        state->changes.dropped_values = true;
        column_replace_entries(builder, field, buffers_of(type));
    } else if (result != CONVERTED) {
        field->seen = before;
        if (result == CONVERSION_OUT_OF_MEMORY)
            builder_fail_out_of_memory(builder);
        return false;
    }
    column_choose_route(builder, field);
    return !builder_has_failed(builder);
}
