#include "table/column/map_keys.h"

#include <stdio.h>

#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/storage.h"
#include "table/column/store_fast.h"

void map_begin_entry(column *map)
{
    list_mark_end(map);
    name_table_clear(&map->open_keys);
}

/* Returns the key with the next number that the map does not have yet, as in "tag_2". */
COLD static rowmill_text number_key(rowmill_builder *builder, column *map, rowmill_text key,
                                    uint32_t copies)
{
    enum { SUFFIX_CAPACITY = 16 };
    char *start = builder_scratch(builder, key.size + SUFFIX_CAPACITY);
    if (start == NULL)
        return key;
    char *suffix = mempcpy(start, key.data, key.size);
    rowmill_text numbered;
    do
        numbered = text_between(start, suffix + snprintf(suffix, SUFFIX_CAPACITY, "_%u", ++copies));
    while (name_table_find(&map->open_keys, 0, numbered) != NAME_NOT_FOUND);
    if (!name_table_set(&map->open_keys, 0, key, copies))
        builder_fail_out_of_memory(builder);
    builder_warn(builder,
                 "column \"%.*s\": a map has the same key several times, so the later ones end in "
                 "_2, _3 and so on",
                 TEXT_ARGS(map->resolved.path));
    return numbered;
}

void map_store_key(rowmill_builder *builder, column *map, rowmill_text key)
{
    assert(map->is_map);
    if (map->length >= map->capacity && !scope_grow(builder, map))
        return;
    /* As rows of a table, entries may share a key. */
    const table_plan *plan = builder->state->settings.plan;
    if (plan->tables && (map->is_open || plan->keep_nested.count == 0)) {
        column_store_string(builder, map->members.items[1], key);
        return;
    }
    uint32_t copies = name_table_find(&map->open_keys, 0, key);
    if (UNLIKELY(copies != NAME_NOT_FOUND))
        key = number_key(builder, map, key, copies);
    if (!name_table_set(&map->open_keys, 0, key, 1))
        builder_fail_out_of_memory(builder);
    else
        column_store_string(builder, map->members.items[1], key);
}
