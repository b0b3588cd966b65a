#include "table/schema/snapshot.h"

#include <stdlib.h>

#include "table/column/builder_state.h"
#include "table/column/name_index.h"

typedef struct {
    const rowmill_builder *builder;
    table_schema *schema;
    schema_column **by_slot; /* The copy of each of the builder's columns, or NULL. */
} snapshot;

bool column_is_in_output(const column *field)
{
    const column *keyed = field->repeats ? field->members.items[0] : field;
    const column *parent = field->parent;
    if (!form_is_stored(field->form) || keyed->hidden || !field->resolved.kept)
        return false;
    if (keyed->key.role == ROLE_TEXT)
        return keyed->text_seen == SOME_TEXT || parent->mixed || field->repeats;
    return !(parent->mixed && keyed->key.role == ROLE_ELEMENT);
}

/* Moves the column's names out of the builder's memory. Most of them are empty or equal. */
static bool copy_names(arena *memory, schema_column *copy)
{
    rowmill_text *names[] = {&copy->key.space,     &copy->key.prefix,
                             &copy->key.name,      &copy->resolved.name,
                             &copy->resolved.path, &copy->resolved.source_path};
    rowmill_text previous = TEXT("");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!text_equals(*names[i], previous))
            previous = arena_copy(memory, *names[i]);
        if (previous.data == NULL)
            return false;
        *names[i] = previous;
    }
    return true;
}

static void copy_properties(const column *field, schema_column *copy)
{
    copy->key = field->key;
    copy->seen = field->seen;
    copy->loan = field->loan;
    copy->first_misfit = field->first_misfit;
    copy->form = field->form;
    copy->kinds = field->kinds;
    copy->text_seen = field->text_seen;
    copy->qualifiers = field->qualifiers;
    copy->repeats = field->repeats;
    copy->is_map = field->is_map;
    copy->mixed = field->mixed;
    copy->hidden = field->hidden;
    copy->goes_last = field->goes_last;
    copy->began_with_string = field->began_with_string;
    copy->has_several_pivots = field->has_several_pivots;

    copy->resolved = field->resolved;
    copy->declared = field->declared;
    copy->model = field->model;
    copy->type = field->entries.type;
    copy->written_as = field->written_as;
    copy->shared = field->shared;
    copy->is_inferred = field->is_inferred;
    copy->is_dictionary = column_is_dictionary(field);
    copy->is_in_output = field->parent != NULL && column_is_in_output(field);

    copy->entry_density = field->entry_density;
    copy->char_density = field->char_density;
    copy->written_density = field->written_density;
}

/* A field is left out of the index if it stores nothing, or if a clash has taken its name away. */
static bool index_name(const snapshot *taking, const column *field, const schema_column *copy)
{
    if (field->parent == NULL || field->parent->form != FORM_STRUCT)
        return true;
    const column *keyed = field->repeats ? field->members.items[0] : field;
    return builder_find_member(taking->builder, field->parent, field->resolved.name) != keyed ||
           name_table_set(&taking->schema->by_name, copy->parent->index, copy->resolved.name,
                          copy->index);
}

static bool copy_column(const snapshot *taking, const column *field, const column *only,
                        schema_column *parent)
{
    bool is_list = field->form == FORM_LIST;
    size_t child_count = is_list || only != NULL ? 1 : field->fields.count;
    schema_column *copy = schema_add_column(taking->schema, parent, child_count);
    if (copy == NULL)
        return false;
    taking->by_slot[field->slot] = copy;
    copy_properties(field, copy);
    if (!copy_names(&taking->schema->memory, copy) || !index_name(taking, field, copy))
        return false;

    column *const *children = is_list ? field->members.items : field->fields.items;
    for (size_t i = 0; i < child_count; i++)
        if (!copy_column(taking, only != NULL ? only : children[i], NULL, copy))
            return false;

    /* These links point to children, all of which have been copied by now. */
    if (field->text_member != NULL)
        copy->text_member = taking->by_slot[field->text_member->slot];
    for (size_t i = 0; only == NULL && i < child_count; i++)
        if (children[i]->form == FORM_ALIAS)
            taking->by_slot[children[i]->slot]->target = taking->by_slot[children[i]->target->slot];
    return true;
}

const table_schema *schema_of_builder(const rowmill_builder *builder, const column *only)
{
    const struct builder_state *state = builder->state;
    snapshot taking = {builder, schema_new(state->settings.plan, state->file.separator),
                       calloc(state->slots.count, sizeof(schema_column *))};
    bool is_whole = taking.schema != NULL && taking.by_slot != NULL &&
                    warnings_add_all(&taking.schema->warnings, &state->warnings) &&
                    copy_column(&taking, builder->row, only, NULL);
    free(taking.by_slot);
    if (!is_whole) {
        schema_release(taking.schema);
        return NULL;
    }
    taking.schema->stored_count = state->stored_count;
    return taking.schema;
}
