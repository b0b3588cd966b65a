/* Finds the structs that become maps when an input has more than `max_columns` columns.
 *
 * Taking just the widest would make the result depend on where the input is split, since two
 * objects that are keyed by ids may grow side by side. So once the limit has been passed, every
 * struct above a fixed width becomes a map, then or later. Both conditions, once true, stay true as
 * input is added, so every order of merging ends with the same maps. */
#ifndef TABLE_COLUMN_WIDE_STRUCTS_H
#define TABLE_COLUMN_WIDE_STRUCTS_H

#include "table/column/builder_types.h"

/* Returns such a struct that has no other inside it, or NULL. */
column *builder_find_wide_struct(const rowmill_builder *builder);

#endif
