#include "table/column/name_index.h"

#include "table/column/faults.h"

column *builder_find_member(const rowmill_builder *builder, const column *parent, rowmill_text name)
{
    return name_index_look_up(builder, &builder->state->by_name, parent->slot, name);
}

/* Returns the struct in which the field is indexed. The list around a repeated element does not
 * count as a level. */
static column *owner_of(const column *field)
{
    return field->parent->repeats ? field->parent->parent : field->parent;
}

void name_index_remove_name(rowmill_builder *builder, const column *field)
{
    const column *parent = owner_of(field);
    if (builder_find_member(builder, parent, field->resolved.name) == field)
        name_table_remove(&builder->state->by_name, parent->slot, field->resolved.name);
}

static bool add_key(struct builder_state *state, const column *parent, const field_key *key,
                    rowmill_slot slot)
{
    uint32_t space = name_index_find_space(state, key->space);
    if (space == NAME_NOT_FOUND) {
        space = ++state->space_count;
        if (!name_table_set(&state->by_key, SCOPE_SPACES, key->space, space))
            return false;
    }
    return name_table_set(&state->by_key, name_index_scope(parent, key->role, space), key->name,
                          slot);
}

bool name_index_add_key(rowmill_builder *builder, const column *parent, const field_key *key,
                        const column *field, field_key *copy)
{
    struct builder_state *state = builder->state;
    *copy =
        (field_key){arena_copy(&state->names, key->name), key->role,
                    arena_copy(&state->names, key->space), arena_copy(&state->names, key->prefix)};
    if (copy->name.data != NULL && copy->space.data != NULL && copy->prefix.data != NULL &&
        add_key(state, parent, copy, field->slot))
        return true;
    builder_fail_out_of_memory(builder);
    return false;
}

void name_index_remove(rowmill_builder *builder, const column *field)
{
    struct builder_state *state = builder->state;
    const column *parent = owner_of(field);
    if (parent->form != FORM_STRUCT || field->repeats)
        return;
    uint32_t space = name_index_find_space(state, field->key.space);
    name_table_remove(&state->by_key, name_index_scope(parent, field->key.role, space),
                      field->key.name);
    name_table_remove(&state->by_key, name_index_scope(parent, SCOPE_NAMESAKES, 0),
                      field->key.name);
    name_index_remove_name(builder, field);
}

bool name_index_add_name(rowmill_builder *builder, const column *parent, const column *field)
{
    return name_table_set(&builder->state->by_name, parent->slot, field->resolved.name,
                          field->slot);
}

column *name_index_find_namesake(const rowmill_builder *builder, const column *parent,
                                 rowmill_text name)
{
    return name_index_look_up(builder, &builder->state->by_key,
                              name_index_scope(parent, SCOPE_NAMESAKES, 0), name);
}

bool name_index_add_namesake(rowmill_builder *builder, const column *parent, const column *field)
{
    return name_table_set(&builder->state->by_key, name_index_scope(parent, SCOPE_NAMESAKES, 0),
                          field->key.name, field->slot);
}
