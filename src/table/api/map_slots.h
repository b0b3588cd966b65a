/* The members of a map have no columns of their own, but callers of rowmill/builder.h put them as
 * they would a struct's, by name or by slot. So a slot with the highest bit set stands for a key of
 * a map. It is beyond every column's slot, and the fast paths need no check for it. */
#ifndef TABLE_API_MAP_SLOTS_H
#define TABLE_API_MAP_SLOTS_H

#include "base/name_table.h"
#include "table/column/builder_types.h"

typedef struct {
    column *map;
    rowmill_text key;
} map_slot;

/* All zero is an empty set. */
typedef struct {
    ARRAY_OF(map_slot) all;
    name_table by_key;
    arena keys;
} map_slots;

void map_slots_free(map_slots *slots);

/* Finds or creates the slot for this key of `map`. If that fails, so does the builder's row. */
rowmill_slot map_slots_find(map_slots *slots, rowmill_builder *builder, column *map,
                            rowmill_text key);

/* Returns NULL if the slot is not one of a key. */
const map_slot *map_slots_at(const map_slots *slots, rowmill_slot slot);

/* Acts as builder_put_key, for a key that is not yet validated and may not outlive the call. */
column *builder_put_key_copy(rowmill_builder *builder, const column *map, rowmill_text key);

#endif
