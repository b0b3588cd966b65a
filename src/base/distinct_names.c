#include "base/distinct_names.h"

#include <stdio.h>

#include "base/name_table.h"

/* The two scopes of the name table. OWNERS maps a name to the column that has it, and SUFFIXES maps
 * it to the last number that was appended to it. */
enum { OWNERS, SUFFIXES };

/* Returns stem_number, or text with NULL data if memory runs out. */
static rowmill_text numbered(arena *memory, rowmill_text stem, size_t number)
{
    enum { SUFFIX_CAPACITY = 24 };
    char *name = arena_allocate(memory, stem.size + SUFFIX_CAPACITY);
    if (name == NULL)
        return (rowmill_text){0};
    memcpy(name, stem.data, stem.size);
    int added = snprintf(name + stem.size, SUFFIX_CAPACITY, "_%zu", number);
    return (rowmill_text){name, stem.size + (size_t)added};
}

static bool is_taken(const name_table *taken, rowmill_text name)
{
    return name_table_find(taken, OWNERS, name) != NAME_NOT_FOUND;
}

static bool generate_name(rowmill_text *names, arena *memory, name_table *taken, uint32_t index)
{
    rowmill_text stem = names[index];
    if (stem.size == 0)
        stem = numbered(memory, TEXT("column"), index + 1);
    if (stem.data == NULL)
        return false;
    uint32_t suffix = name_table_find(taken, SUFFIXES, stem);
    if (suffix == NAME_NOT_FOUND)
        suffix = 1;
    rowmill_text name = stem;
    while (name.data != NULL && is_taken(taken, name))
        name = numbered(memory, stem, ++suffix);
    names[index] = name;
    return name.data != NULL && name_table_set(taken, OWNERS, name, index) &&
           name_table_set(taken, SUFFIXES, stem, suffix);
}

/* The names in the file are claimed first, so that a generated name never displaces one of them. */
bool names_make_distinct(rowmill_text *names, size_t count, arena *memory)
{
    name_table taken = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++)
        if (names[i].size > 0 && !is_taken(&taken, names[i]))
            ok = name_table_set(&taken, OWNERS, names[i], i);
    for (uint32_t i = 0; ok && i < count; i++)
        if (name_table_find(&taken, OWNERS, names[i]) != i)
            ok = generate_name(names, memory, &taken, i);
    name_table_free(&taken);
    return ok;
}
