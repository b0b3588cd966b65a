#include "table/batch/absent_fields.h"

#include <stdlib.h>

#include "plan/expected.h"

output_field draft_absent(output_draft *draft, rowmill_text name, rowmill_text path,
                          const declared_type *declared, bool dictionary)
{
    output_field field = {
        .name = name, .path = path, .column_index = NO_COLUMN, .dictionary = dictionary};
    if (declared == NULL)
        return field;
    if (declared->form == DECLARED_LIST) {
        field = list_of(draft, draft_absent(draft, name, path, declared->members, dictionary),
                        NO_COLUMN, declared->is_map);
    } else if (declared->form == DECLARED_STRUCT) {
        field_list members = {0};
        for (size_t i = 0; i < declared->member_count; i++) {
            const declared_type *member = &declared->members[i];
            push(draft, &members,
                 draft_absent(draft, keep_text(draft, member->name),
                              join_text(draft, path, '.', member->name), member, false));
        }
        bool is_empty = declared->is_open || (draft->plan->tables && members.count == 0);
        field.form = is_empty ? OUTPUT_EMPTY_STRUCT : OUTPUT_STRUCT;
        field.dictionary = false;
        set_members(draft, &field, members.items, members.count);
        free(members.items);
    } else {
        field.type = declared->type;
        field.time_zone = declared->time_zone;
        field.dictionary = field.type.id == TYPE_STRING && (dictionary || declared->dictionary);
    }
    field.large = declared->large && !field.dictionary;
    return field;
}

static output_field draft_expected(output_draft *draft, const resolution *field);

/* Moves the `known` members to the front of `list`, in their order, and adds those that are
 * expected but missing. It empties `known`. */
static void put_known_first(output_draft *draft, resolution_list *known, field_list *list)
{
    enum { PLACED = NAME_NOT_FOUND - 1 };
    name_table places = {0};
    field_list ordered = {0};
    for (size_t i = 0; i < list->count; i++)
        draft->out_of_memory |= !name_table_set(&places, 0, list->items[i].name, (uint32_t)i);
    for (size_t i = 0; i < known->count; i++) {
        const resolution *member = &known->items[i];
        uint32_t place = name_table_find(&places, 0, member->name);
        if (place < list->count) {
            push(draft, &ordered, list->items[place]);
            list->items[place].name.data = NULL;
        } else if (place == NAME_NOT_FOUND && member->is_expected) {
            push(draft, &ordered, draft_expected(draft, member));
        }
        draft->out_of_memory |= !name_table_set(&places, 0, member->name, PLACED);
    }
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].name.data != NULL)
            push(draft, &ordered, list->items[i]);
    name_table_free(&places);
    free(list->items);
    *list = ordered;
    known->count = 0;
}

/* A struct without members would be text, which other files could not join. So it gets one member
 * from the XSD: a plain one if possible, because a struct may nest in itself for ever. */
static void expect_one_member(const resolution *parent, resolution_list *known)
{
    enum { DEEPEST_STRUCT = 16 };
    resolution *chosen = known->count > 0 && parent->depth < DEEPEST_STRUCT ? known->items : NULL;
    for (size_t i = known->count; i-- > 0;) {
        if (known->items[i].is_expected)
            return;
        if (declared_item(known->items[i].in_xsd)->form == DECLARED_PLAIN)
            chosen = &known->items[i];
    }
    if (chosen != NULL)
        chosen->is_expected = true;
}

void follow_start(output_draft *draft, const resolution *parent, field_list *list)
{
    resolution_list known = {0};
    draft->out_of_memory |= !plan_list_start_members(draft->plan, parent, draft->memory, &known);
    if (known.count > 0)
        put_known_first(draft, &known, list);
    free(known.items);
}

static bool has_name(const field_list *list, rowmill_text name)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_equals(list->items[i].name, name))
            return true;
    return false;
}

void add_known_members(output_draft *draft, const resolution *parent, field_list *list)
{
    const table_plan *plan = draft->plan;
    resolution_list known = {0};
    draft->out_of_memory |= !plan_list_xsd_members(plan, parent, draft->memory, &known);
    if (list->count == 0 && parent->depth > 0 && parent->in_start == NULL)
        expect_one_member(parent, &known);
    if (known.count > 0)
        put_known_first(draft, &known, list);
    draft->out_of_memory |=
        !plan_list_absent_members(plan, parent, &draft->by_path, draft->memory, &known);
    for (size_t i = 0; i < known.count; i++) {
        if (has_name(list, known.items[i].name))
            continue;
        output_field absent = draft_expected(draft, &known.items[i]);
        /* It comes from a name such as "table.column". */
        bool is_table = plan->tables && parent->depth == 0 && absent.form == OUTPUT_STRUCT;
        push(draft, list, is_table ? list_of(draft, absent, NO_COLUMN, false) : absent);
    }
    free(known.items);
    if (parent->depth > 0)
        follow_start(draft, parent, list);
}

/* Describes the part of an absent, undeclared field that has this model, which may be NULL. */
static output_field draft_modelled(output_draft *draft, const resolution *field,
                                   const declared_type *model)
{
    if (model != NULL && model->form == DECLARED_LIST) {
        output_field list =
            list_of(draft, draft_modelled(draft, field, model->members), NO_COLUMN, model->is_map);
        list.large = model->large;
        return list;
    }
    field_list members = {0};
    add_known_members(draft, field, &members);
    bool is_struct = members.count > 0 || (model != NULL && model->form == DECLARED_STRUCT);
    const declared_type *plain = field->leaf_type != NULL ? field->leaf_type : model;
    output_field drafted =
        draft_absent(draft, keep_text(draft, field->name), keep_text(draft, field->path),
                     is_struct ? NULL : plain, field->dictionary && !is_struct);
    if (is_struct) {
        drafted.form = members.count > 0 ? OUTPUT_STRUCT : OUTPUT_EMPTY_STRUCT;
        set_members(draft, &drafted, members.items, members.count);
    }
    free(members.items);
    return drafted;
}

/* Describes a field that the input has not had, from all that the options say of it. */
static output_field draft_expected(output_draft *draft, const resolution *field)
{
    output_field drafted =
        field->declared == NULL
            ? draft_modelled(draft, field, field->model)
            : draft_absent(draft, keep_text(draft, field->name), keep_text(draft, field->path),
                           field->declared, field->dictionary);
    return field->adds_list ? list_of(draft, drafted, NO_COLUMN, false) : drafted;
}

void draft_named_absent(output_draft *draft, const resolution *parent, rowmill_text name,
                        field_list *list)
{
    resolution whole;
    resolution nested = {0};
    uint32_t lists = 0;
    if (!plan_resolve(draft->plan, parent, name, false, draft->memory, &whole) ||
        (parent->depth == 0 &&
         !plan_resolve_path(draft->plan, name, draft->memory, &nested, &lists))) {
        draft->out_of_memory = true;
        return;
    }
    if (!whole.kept)
        return;
    bool is_nested = nested.depth > 1 &&
                     (nested.in_xsd != NULL || (nested.in_start != NULL && whole.in_start == NULL));
    output_field drafted = draft_expected(draft, is_nested ? &nested : &whole);
    for (uint32_t i = 0; is_nested && i < lists; i++)
        drafted = list_of(draft, drafted, NO_COLUMN, false);
    drafted.name = keep_text(draft, name);
    push(draft, list, drafted);
}

void keep_earlier_text(output_draft *draft, const schema_column *element, field_list *members)
{
    const declared_type *start = declared_item(element->resolved.in_start);
    if (element->key.role != ROLE_ELEMENT || element->declared != NULL || start == NULL ||
        start->form != DECLARED_PLAIN || has_name(members, TEXT("_text")))
        return;
    resolution text;
    if (!plan_resolve(draft->plan, &element->resolved, TEXT("_text"), true, draft->memory, &text))
        draft->out_of_memory = true;
    else if (text.kept)
        push(draft, members, draft_expected(draft, &text));
}

bool draft_null_as_struct(output_draft *draft, const schema_column *field, output_field *drafted)
{
    if (field->form != FORM_PLAIN || field->declared != NULL || (field->kinds & ~KIND_NULL) != 0 ||
        !field->resolved.has_text_member)
        return false;
    output_field expected = draft_modelled(draft, &field->resolved, NULL);
    if (expected.form == OUTPUT_STRUCT)
        *drafted = expected;
    return expected.form == OUTPUT_STRUCT;
}
