#include "table/batch/output_schema.h"

#include <stdio.h>
#include <stdlib.h>

#include "table/batch/absent_fields.h"
#include "table/column/empty_structs.h"

/* Returns false if nothing of the column is in the output. */
static bool draft_column(output_draft *draft, const schema_column *field, output_field *drafted);

/* Describes the column that marks the empty rows of `marked`, which must not move any more. */
static output_field draft_empty_mark(output_draft *draft, const output_field *marked)
{
    rowmill_text path = join_text(draft, marked->path, '.', TEXT(EMPTY_MARK_NAME));
    return (output_field){.name = path,
                          .path = path,
                          .type = {.id = TYPE_BOOL},
                          .column_index = marked->column_index,
                          .marked = marked};
}

/* Appends such a column if `schema` declares one, and returns whether it did. */
static bool draft_named_mark(output_draft *draft, rowmill_text name, field_list *list)
{
    rowmill_text path = empty_mark_owner(name);
    uint32_t index = path.data != NULL ? name_table_find(&draft->by_path, 0, path) : NAME_NOT_FOUND;
    if (index == NAME_NOT_FOUND || !draft->plan->flatten || draft->plan->selects)
        return false;
    const schema_column *field = draft->schema->columns.items[index];
    for (const schema_column *above = field; above->parent != NULL; above = above->parent)
        if (above->form != FORM_STRUCT)
            return false;
    output_field *marked = arena_allocate(draft->memory, sizeof *marked);
    draft->out_of_memory |= marked == NULL;
    if (marked == NULL)
        return false;
    draft_column(draft, field, marked);
    push(draft, list, draft_empty_mark(draft, marked));
    return true;
}

/* Appends the column that an option calls `name`. That is a field of `parent` or, if `parent` is
 * the row, a nested column with that path, which keeps the lists around it. */
static void draft_named(output_draft *draft, const schema_column *parent, rowmill_text name,
                        field_list *list)
{
    const schema_column *field = schema_find_field(draft->schema, parent, name);
    uint32_t index =
        parent->parent == NULL ? name_table_find(&draft->by_path, 0, name) : NAME_NOT_FOUND;
    if (field == NULL && index != NAME_NOT_FOUND)
        field = draft->schema->columns.items[index];

    output_field drafted;
    if (field != NULL && field->is_in_output && draft_column(draft, field, &drafted)) {
        for (const schema_column *above = field->parent; above != parent; above = above->parent)
            if (above->form == FORM_LIST)
                drafted = list_of(draft, drafted, above->index, above->is_map);
        drafted.name = keep_text(draft, name);
        push(draft, list, drafted);
        return;
    }
    if (parent->parent == NULL && draft_named_mark(draft, name, list))
        return;
    draft_named_absent(draft, &parent->resolved, name, list);
}

/* Takes the fields in order of first appearance, except for those that are marked to go last. */
static void draft_undeclared_members(output_draft *draft, const schema_column *parent,
                                     field_list *list)
{
    for (int last = 0; last < 2; last++) {
        for (size_t i = 0; i < parent->child_count; i++) {
            const schema_column *field = parent->children[i];
            output_field drafted;
            if (field->goes_last == last && field->is_in_output &&
                draft_column(draft, field, &drafted))
                push(draft, list, drafted);
        }
    }
}

static void draft_members(output_draft *draft, const schema_column *parent, field_list *list)
{
    const declared_type *declared = parent->declared;
    if (declared == NULL || declared->form != DECLARED_STRUCT) {
        draft_undeclared_members(draft, parent, list);
        if (declared == NULL)
            add_known_members(draft, &parent->resolved, list);
        return;
    }
    for (size_t i = 0; i < declared->member_count; i++)
        draft_named(draft, parent, declared->members[i].name, list);
}

static bool has_field(const schema_column *parent, bool only_attributes)
{
    for (size_t i = 0; i < parent->child_count; i++) {
        const schema_column *field = parent->children[i];
        if (!field->hidden && (!only_attributes || field->key.role == ROLE_ATTRIBUTE))
            return true;
    }
    return false;
}

/* If the plan drops a member, a row that has only that member looks empty, but is not. */
static bool has_empty_rows(const schema_column *field)
{
    for (size_t i = 0; i < field->child_count; i++)
        if (!field->children[i]->resolved.kept)
            return false;
    return (field->kinds & KIND_EMPTY_STRUCT) != 0;
}

/* An element that only ever holds text appears as that text, and not as a struct around it. */
static bool draft_struct(output_draft *draft, const schema_column *field, output_field *drafted)
{
    field_list members = {0};
    draft_members(draft, field, &members);
    keep_earlier_text(draft, field, &members);
    bool has_only_text = members.count == 1 && field->text_member != NULL &&
                         members.items[0].column_index == field->text_member->index;
    bool is_declared_plain = field->declared != NULL && field->declared->form == DECLARED_PLAIN;
    bool stays_struct = field->model != NULL && field->model->form == DECLARED_STRUCT;
    output_field named = *drafted;
    if (has_only_text && !stays_struct &&
        (is_declared_plain || (field->mixed && !has_field(field, true)))) {
        *drafted = members.items[0];
    } else if (members.count == 0 && is_declared_plain) {
        *drafted = draft_absent(draft, named.name, named.path, field->declared,
                                field->resolved.dictionary);
    } else {
        drafted->form = members.count > 0 ? OUTPUT_STRUCT : OUTPUT_EMPTY_STRUCT;
        drafted->has_empty_rows =
            members.count > 0 && draft->plan->schema == NULL && has_empty_rows(field);
        set_members(draft, drafted, members.items, members.count);
    }
    drafted->name = named.name;
    drafted->path = named.path;
    free(members.items);
    /* If the plan drops every field of a struct, it drops the struct too. */
    return drafted->form != OUTPUT_EMPTY_STRUCT || !has_field(field, false);
}

/* Returns the type from the options that says how the column is shown, or NULL. */
static const declared_type *shown_as(const schema_column *field)
{
    if (field->declared != NULL)
        return field->declared;
    if (field->form == FORM_PLAIN && field->resolved.leaf_type != NULL)
        return field->resolved.leaf_type;
    const declared_type *model = field->model;
    if (model == NULL || field->form == FORM_LIST)
        return model != NULL && model->form == DECLARED_LIST ? model : NULL;
    return model->form == DECLARED_PLAIN && model->type.id == field->type.id ? model : NULL;
}

static bool draft_column(output_draft *draft, const schema_column *field, output_field *drafted)
{
    *drafted = (output_field){.name = keep_text(draft, field->resolved.name),
                              .path = keep_text(draft, field->resolved.path),
                              .column_index = field->index};
    if (field->form == FORM_STRUCT)
        return draft_struct(draft, field, drafted);
    if (draft_null_as_struct(draft, field, drafted))
        return true;
    const declared_type *shown = shown_as(field);
    if (field->form == FORM_LIST) {
        output_field item;
        if (!draft_column(draft, field->children[0], &item))
            return false;
        *drafted = list_of(draft, item, field->index, field->is_map);
        drafted->is_rest =
            draft->plan->rest.data != NULL && text_equals(draft->plan->rest, field->resolved.path);
    } else {
        drafted->type = field->type;
        drafted->time_zone = shown != NULL ? shown->time_zone : NULL;
        drafted->dictionary = drafted->type.id == TYPE_STRING && field->is_dictionary;
    }
    drafted->large = shown != NULL && shown->large && !drafted->dictionary;
    return true;
}

/* Where two columns have one path, as a list and its item do, the first has it. */
static void index_paths(output_draft *draft)
{
    for (size_t i = 1; i < draft->schema->columns.count; i++) {
        const schema_column *field = draft->schema->columns.items[i];
        if (form_is_stored(field->form) &&
            name_table_find(&draft->by_path, 0, field->resolved.path) == NAME_NOT_FOUND)
            draft->out_of_memory |=
                !name_table_set(&draft->by_path, 0, field->resolved.path, field->index);
    }
}

static void flatten_into(output_draft *draft, const output_field *field, field_list *flat)
{
    if (field->form != OUTPUT_STRUCT) {
        push(draft, flat, *field);
        return;
    }
    for (size_t i = 0; i < field->member_count; i++) {
        field->members[i].name = field->members[i].path;
        flatten_into(draft, &field->members[i], flat);
    }
    if (!field->has_empty_rows)
        return;
    output_field *marked = arena_allocate(draft->memory, sizeof *marked);
    draft->out_of_memory |= marked == NULL;
    if (marked == NULL)
        return;
    *marked = *field;
    push(draft, flat, draft_empty_mark(draft, marked));
}

/* Indexes the columns by name. A flattened path may equal the name of another column, and the later
 * of the two then gets a number. */
static void number_duplicates(output_draft *draft, field_list *list, name_table *by_name)
{
    for (size_t i = 0; i < list->count && !draft->out_of_memory; i++) {
        rowmill_text name = list->items[i].name;
        for (int copy = 2;
             name_table_find(by_name, 0, name) != NAME_NOT_FOUND && !draft->out_of_memory; copy++) {
            char digits[16];
            (void)snprintf(digits, sizeof digits, "%d", copy);
            name = join_text(draft, list->items[i].name, '_', text_of(digits));
        }
        list->items[i].name = name;
        draft->out_of_memory |= !name_table_set(by_name, 0, name, (uint32_t)i);
    }
}

static bool is_inside_path(rowmill_text name, rowmill_text path)
{
    return name.size > path.size && name.data[path.size] == '.' && text_starts_with(name, path);
}

/* Moves what `order` names to the front. A flattened struct is named by its path. */
static void order_into(output_draft *draft, field_list *list, field_list *ordered)
{
    name_table unplaced = {0};
    number_duplicates(draft, list, &unplaced);
    for (size_t i = 0; i <= draft->plan->order.count && !draft->out_of_memory; i++) {
        bool is_rest = i == draft->plan->order.count;
        rowmill_text name = is_rest ? TEXT("") : draft->plan->order.items[i];
        uint32_t exact = is_rest ? NAME_NOT_FOUND : name_table_find(&unplaced, 0, name);
        for (size_t at = exact == NAME_NOT_FOUND ? 0 : exact; at < list->count && at <= exact;
             at++) {
            const output_field *field = &list->items[at];
            if ((is_rest || at == exact || is_inside_path(field->name, name)) &&
                name_table_find(&unplaced, 0, field->name) != NAME_NOT_FOUND) {
                push(draft, ordered, *field);
                name_table_remove(&unplaced, 0, field->name);
            }
        }
    }
    name_table_free(&unplaced);
}

static output_draft start_draft(const table_schema *schema, output_schema *output)
{
    *output = (output_schema){
        .row = {.name = TEXT(""), .form = OUTPUT_STRUCT, .column_index = schema->row->index}};
    return (output_draft){.schema = schema, .plan = schema->plan, .memory = &output->memory};
}

bool output_schema_make(const table_schema *schema, output_schema *output)
{
    output_draft draft = start_draft(schema, output);
    const table_plan *plan = draft.plan;
    field_list picked = {0};
    field_list flat = {0};
    field_list ordered = {0};
    if (plan->selects || plan->schema != NULL || plan->allows_empty)
        index_paths(&draft);
    if (!plan->selects)
        draft_members(&draft, schema->row, &picked);
    for (size_t i = 0; plan->selects && i < plan->columns.count; i++)
        draft_named(&draft, schema->row, plan->columns.items[i], &picked);
    for (size_t i = 0; plan->flatten && i < picked.count; i++)
        flatten_into(&draft, &picked.items[i], &flat);
    if (!plan->selects)
        follow_start(&draft, &schema->row->resolved, plan->flatten ? &flat : &picked);
    order_into(&draft, plan->flatten ? &flat : &picked, &ordered);
    set_members(&draft, &output->row, ordered.items, ordered.count);
    free(picked.items);
    free(flat.items);
    free(ordered.items);
    name_table_free(&draft.by_path);
    return !draft.out_of_memory;
}

bool output_schema_make_unarranged(const table_schema *schema, output_schema *output)
{
    output_draft draft = start_draft(schema, output);
    field_list fields = {0};
    if (draft.plan->tables) {
        index_paths(&draft);
        draft_members(&draft, schema->row, &fields);
        follow_start(&draft, &schema->row->resolved, &fields);
        name_table_free(&draft.by_path);
    } else {
        draft_undeclared_members(&draft, schema->row, &fields);
    }
    set_members(&draft, &output->row, fields.items, fields.count);
    free(fields.items);
    return !draft.out_of_memory;
}

void output_schema_free(output_schema *output)
{
    arena_free(&output->memory);
    *output = (output_schema){0};
}

bool output_field_equals(const output_field *a, const output_field *b)
{
    if (!text_equals(a->name, b->name) || a->form != b->form || !type_equals(a->type, b->type) ||
        a->dictionary != b->dictionary || a->is_map != b->is_map ||
        a->member_count != b->member_count)
        return false;
    for (size_t i = 0; i < a->member_count; i++)
        if (!output_field_equals(&a->members[i], &b->members[i]))
            return false;
    return true;
}

bool output_field_has_new_marks(const output_field *before, const output_field *after)
{
    if (after->form != OUTPUT_STRUCT)
        return false;
    for (size_t i = 0; i < after->member_count; i++)
        if (output_field_has_new_marks(&before->members[i], &after->members[i]))
            return true;
    return after->has_empty_rows && !before->has_empty_rows;
}
