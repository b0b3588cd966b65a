#include "base/name_table.h"

#include <stdlib.h>
#include <time.h>

struct name_entry {
    rowmill_text name;
    uint64_t scope;
    uint32_t hash; /* 0 marks a free entry. */
    uint32_t value;
};

HOT_INLINE uint64_t fold_multiply(uint64_t a, uint64_t b)
{
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Loads the last 8 bytes, or all of a shorter name. The loads overlap so as not to read past the
 * end. */
HOT_INLINE uint64_t load_tail(rowmill_text name)
{
    const unsigned char *bytes = (const unsigned char *)name.data;
    if (name.size >= 8)
        return load_word(bytes + name.size - 8);
    if (name.size >= 4) {
        uint32_t first;
        uint32_t last;
        memcpy(&first, bytes, 4);
        memcpy(&last, bytes + name.size - 4, 4);
        return (uint64_t)last << 32 | first;
    }
    if (name.size == 0)
        return 0;
    return (uint64_t)bytes[0] << 16 | (uint64_t)bytes[name.size / 2] << 8 | bytes[name.size - 1];
}

HOT_INLINE uint32_t hash_name(uint64_t seed, uint64_t scope, rowmill_text name)
{
    uint64_t hash = fold_multiply(seed ^ scope, seed + 2 * name.size);
    for (size_t at = 0; at + 8 < name.size; at += 8)
        hash = fold_multiply(hash ^ load_word(name.data + at), seed);
    hash = fold_multiply(hash ^ load_tail(name), seed);
    return (uint32_t)(hash * 0x9E3779B97F4A7C15U >> 32) | 0x80000000U;
}

/* Returns the entry that holds the name, or the free entry where it would go. */
HOT_INLINE struct name_entry *probe(const name_table *table, uint32_t hash, uint64_t scope,
                                    rowmill_text name)
{
    for (size_t at = hash;; at++) {
        struct name_entry *entry = &table->entries[at & (table->capacity - 1)];
        if (entry->hash == 0 ||
            (entry->hash == hash && entry->scope == scope && text_equals(entry->name, name)))
            return entry;
    }
}

uint32_t name_table_find(const name_table *table, uint64_t scope, rowmill_text name)
{
    if (table->capacity == 0)
        return NAME_NOT_FOUND;
    const struct name_entry *entry = probe(table, hash_name(table->seed, scope, name), scope, name);
    return entry->hash == 0 ? NAME_NOT_FOUND : entry->value;
}

/* The seed is unpredictable, so that an input cannot be crafted to make its names collide. */
static uint64_t fresh_seed(const void *address)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t noise = (uintptr_t)address ^ (uint64_t)now.tv_nsec << 32;
    return fold_multiply(noise, 0x9E3779B97F4A7C15U) | 0x8000000000000001U;
}

static bool grow(name_table *table)
{
    name_table grown = *table;
    grown.capacity = table->capacity == 0 ? 32 : table->capacity * 2;
    grown.entries = calloc(grown.capacity, sizeof *grown.entries);
    if (grown.entries == NULL)
        return false;
    if (table->capacity == 0)
        grown.seed = fresh_seed(grown.entries);
    for (size_t i = 0; i < table->capacity; i++) {
        const struct name_entry *entry = &table->entries[i];
        if (entry->hash != 0)
            *probe(&grown, entry->hash, entry->scope, entry->name) = *entry;
    }
    free(table->entries);
    *table = grown;
    return true;
}

bool name_table_set(name_table *table, uint64_t scope, rowmill_text name, uint32_t value)
{
    if (table->count * 2 >= table->capacity && !grow(table))
        return false;
    uint32_t hash = hash_name(table->seed, scope, name);
    struct name_entry *entry = probe(table, hash, scope, name);
    table->count += entry->hash == 0;
    *entry = (struct name_entry){name, scope, hash, value};
    return true;
}

void name_table_remove(name_table *table, uint64_t scope, rowmill_text name)
{
    if (table->capacity == 0)
        return;
    struct name_entry *entry = probe(table, hash_name(table->seed, scope, name), scope, name);
    if (entry->hash == 0)
        return;
    entry->hash = 0;
    table->count--;
    /* The following entries may have probed past this one, so they are inserted again. */
    for (size_t at = (size_t)(entry - table->entries) + 1;; at++) {
        struct name_entry *next = &table->entries[at & (table->capacity - 1)];
        struct name_entry moved = *next;
        if (moved.hash == 0)
            return;
        next->hash = 0;
        *probe(table, moved.hash, moved.scope, moved.name) = moved;
    }
}

void name_table_clear(name_table *table)
{
    if (table->capacity > 32 + 16 * table->count)
        name_table_free(table);
    else if (table->count > 0)
        memset(table->entries, 0, table->capacity * sizeof *table->entries);
    table->count = 0;
}

void name_table_free(name_table *table)
{
    free(table->entries);
    *table = (name_table){0};
}
