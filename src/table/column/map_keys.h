/* The keys of a map. A map is a list whose item is the value, with a string column beside that:
 *
 *     tags           a list, with is_map set
 *     +- (value)     members.items[0]
 *     +- (key)       members.items[1]
 *
 * A key is written to the list's open item, and the value that follows completes that item. So
 * values take the same paths as the items of any list. */
#ifndef TABLE_COLUMN_MAP_KEYS_H
#define TABLE_COLUMN_MAP_KEYS_H

#include "table/column/builder_types.h"

/* Starts the map's open entry, without any keys. */
void map_begin_entry(column *map);

/* Stores the key of the next value. Readers refuse a map that has a key twice, so a repeated key
 * gets a number, with a warning. The text must stay valid until the row ends. */
void map_store_key(rowmill_builder *builder, column *map, rowmill_text key);

#endif
