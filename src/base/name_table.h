/* A hash table from a name within a numbered scope to a number. A zeroed struct is empty. */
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

uint32_t name_table_find(const name_table *table, uint64_t scope, rowmill_text name);

/* Adds or replaces. The name is borrowed for as long as it is in the table. */
ROWMILL_MUST_CHECK bool name_table_set(name_table *table, uint64_t scope, rowmill_text name,
                                       uint32_t value);
void name_table_remove(name_table *table, uint64_t scope, rowmill_text name);
void name_table_free(name_table *table);

#endif
