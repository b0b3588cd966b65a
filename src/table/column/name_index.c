#include "table/column/name_index.h"

#include "table/column/faults.h"

column *builder_find_member(const rowmill_builder *builder, const column *parent, rowmill_text name)
{
    return look_up(builder, &builder->state->by_name, parent->slot, name);
}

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

bool name_index_add_key(rowmill_builder *builder, const column *parent, const field_key *key,
                        const column *field, field_key *copy)
{
    struct builder_state *state = builder->state;
    *copy =
        (field_key){arena_copy(&state->names, key->name), key->role,
                    arena_copy(&state->names, key->space), arena_copy(&state->names, key->prefix)};
    bool ok = copy->name.data != NULL && copy->space.data != NULL && copy->prefix.data != NULL;
    uint32_t space = find_space(state, key->space);
    if (ok && space == NAME_NOT_FOUND) {
        space = ++state->space_count;
        ok = name_table_set(&state->by_key, SCOPE_SPACES, copy->space, space);
    }
    if (ok && name_table_set(&state->by_key, key_scope(parent, key->role, space), copy->name,
                             field->slot))
        return true;
    builder_run_out_of_memory(builder);
    return false;
}

void name_index_remove(rowmill_builder *builder, const column *field)
{
    struct builder_state *state = builder->state;
    const column *parent = owner_of(field);
    if (parent->form != FORM_STRUCT || field->repeats)
        return;
    uint32_t space = find_space(state, field->key.space);
    name_table_remove(&state->by_key, key_scope(parent, field->key.role, space), field->key.name);
    name_table_remove(&state->by_key, key_scope(parent, SCOPE_NAMESAKES, 0), field->key.name);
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
    return look_up(builder, &builder->state->by_key, key_scope(parent, SCOPE_NAMESAKES, 0), name);
}

bool name_index_add_namesake(rowmill_builder *builder, const column *parent, const column *field)
{
    return name_table_set(&builder->state->by_key, key_scope(parent, SCOPE_NAMESAKES, 0),
                          field->key.name, field->slot);
}
