/* The hash tables that find a column within its parent. Each maps a scope and a name to a slot.
 *
 * state->by_key finds a field as the source identifies it, and state->by_name finds a stored column
 * by its name in the output. The two differ because the plan can rename fields, and because an
 * attribute and an element, or two namespaces, can use the same name. */
#ifndef TABLE_COLUMN_NAME_INDEX_H
#define TABLE_COLUMN_NAME_INDEX_H

#include "table/column/builder_state.h"

/* A scope of state->by_key packs the parent's slot, the number of the namespace and the role.
 * Two values that are not roles mark its other entries: the latest field to have each bare name,
 * and the number given to each namespace. */
enum { SCOPE_NAMESAKES = 6, SCOPE_SPACES = 7, ROLE_BITS = 3 };

static inline uint64_t name_index_scope(const column *parent, unsigned role, uint32_t space)
{
    return (uint64_t)parent->slot << 32 | (uint64_t)space << ROLE_BITS | role;
}

static inline column *name_index_look_up(const rowmill_builder *builder, const name_table *table,
                                         uint64_t scope, rowmill_text name)
{
    uint32_t slot = name_table_find(table, scope, name);
    return slot == NAME_NOT_FOUND ? NULL : builder->state->slots.items[slot];
}

/* Returns the number of a namespace: 0 for none, or NAME_NOT_FOUND for a new one. */
static inline uint32_t name_index_find_space(const struct builder_state *state, rowmill_text space)
{
    return space.size == 0 ? 0 : name_table_find(&state->by_key, SCOPE_SPACES, space);
}

/* Returns the field of `parent` with this key, or NULL. */
HOT_INLINE column *name_index_find(const rowmill_builder *builder, const column *parent,
                                   const field_key *key)
{
    const struct builder_state *state = builder->state;
    uint32_t space = name_index_find_space(state, key->space);
    if (space == NAME_NOT_FOUND)
        return NULL;
    return name_index_look_up(builder, &state->by_key, name_index_scope(parent, key->role, space),
                              key->name);
}

/* Returns the stored member of `parent` that has this name in the output, or NULL. */
column *builder_find_member(const rowmill_builder *builder, const column *parent,
                            rowmill_text name);

/* Returns the latest field of `parent` that has this bare name in the source, or NULL. */
column *name_index_find_namesake(const rowmill_builder *builder, const column *parent,
                                 rowmill_text name);

/* Makes `key` lead to `field`, and fills `copy` with a key that lives as long as the builder.
 * If memory runs out, it fails the row and returns false. */
bool name_index_add_key(rowmill_builder *builder, const column *parent, const field_key *key,
                        const column *field, field_key *copy);

/* These index the field by its output name and by its bare name. They return false if memory runs
 * out. */
bool name_index_add_name(rowmill_builder *builder, const column *parent, const column *field);
bool name_index_add_namesake(rowmill_builder *builder, const column *parent, const column *field);

/* Frees the field's output name for another column to take. */
void name_index_remove_name(rowmill_builder *builder, const column *field);

/* Removes the field from both tables. */
void name_index_remove(rowmill_builder *builder, const column *field);

#endif
