/* A hash table that maps a name within a numbered scope to a number. It uses open addressing with
 * linear probing. A zeroed struct is empty. */
#ifndef BASE_NAME_TABLE_H
#define BASE_NAME_TABLE_H

#include "base/text.h"

#define NAME_NOT_FOUND UINT32_MAX

typedef struct {
    struct name_entry *entries;
    size_t capacity;
    size_t count;
    uint64_t seed;
} name_table;

/* Returns the name's value, or NAME_NOT_FOUND. */
uint32_t name_table_find(const name_table *table, uint64_t scope, rowmill_text name);

/* Adds the name or replaces its value. The table borrows the name's bytes for as long as it holds
 * the name. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool name_table_set(name_table *table, uint64_t scope, rowmill_text name,
                                       uint32_t value);
void name_table_remove(name_table *table, uint64_t scope, rowmill_text name);

/* Removes all names. It takes time in proportion to their number. */
void name_table_clear(name_table *table);
void name_table_free(name_table *table);

#endif
