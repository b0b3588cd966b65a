#include "table/api/map_slots.h"

#include <stdlib.h>

#include "table/column/builder_state.h"
#include "table/row/put.h"

static const rowmill_slot FIRST_SLOT = UINT32_C(1) << 31;

void map_slots_free(map_slots *slots)
{
    free(slots->all.items);
    name_table_free(&slots->by_key);
    arena_free(&slots->keys);
}

rowmill_slot map_slots_find(map_slots *slots, rowmill_builder *builder, column *map,
                            rowmill_text key)
{
    uint32_t index = name_table_find(&slots->by_key, map->slot, key);
    if (index != NAME_NOT_FOUND)
        return FIRST_SLOT + index;
    map_slot added = {map, arena_copy(&slots->keys, key)};
    index = (uint32_t)slots->all.count;
    if (added.key.data != NULL && ARRAY_PUSH(&slots->all, added) &&
        name_table_set(&slots->by_key, map->slot, added.key, index))
        return FIRST_SLOT + index;
    builder_fail_out_of_memory(builder);
    return builder->state->discard->slot;
}

const map_slot *map_slots_at(const map_slots *slots, rowmill_slot slot)
{
    return slot >= FIRST_SLOT && slot - FIRST_SLOT < slots->all.count
               ? &slots->all.items[slot - FIRST_SLOT]
               : NULL;
}

column *builder_put_key_copy(rowmill_builder *builder, const column *map, rowmill_text key)
{
    if (text_find_invalid_utf8(key) < key.size)
        builder_fail(builder, NULL, ROWMILL_PARSE_ERROR, "the key \"%.*s\" is not UTF-8",
                     TEXT_ARGS(key));
    char *copy = builder_scratch(builder, key.size);
    if (copy == NULL)
        return builder->state->discard;
    if (key.size > 0)
        memcpy(copy, key.data, key.size);
    return builder_put_key(builder, map, (rowmill_text){copy, key.size});
}
