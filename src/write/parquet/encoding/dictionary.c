#include "write/parquet/encoding/dictionary.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Room is made for a block of values at a time, which keeps that check out of the loops. Few slots
 * are taken, because each collision is a branch that cannot be predicted. */
enum { BLOCK = 256, SLOTS_PER_VALUE = 4, MAX_FIRST_SLOTS = 16384, CACHED_SLOTS = 65536 };

enum { KEY_SIZE = 16 };

static bool clear_slots(value_dictionary *dictionary, size_t count)
{
    if (!ARRAY_MAKE_ROOM(&dictionary->slots, count))
        return false;
    memset(dictionary->slots.items, 0, count * sizeof(uint32_t));
    dictionary->slots.count = count;
    return true;
}

static void empty(value_dictionary *dictionary, physical_type type, bool is_direct)
{
    dictionary->type = type;
    dictionary->count = dictionary->text_size = 0;
    dictionary->is_direct = is_direct;
}

bool dictionary_start(value_dictionary *dictionary, physical_type type, size_t value_count)
{
    empty(dictionary, type, false);
    size_t slot_count = 16;
    while (slot_count < MIN(value_count * SLOTS_PER_VALUE, MAX_FIRST_SLOTS))
        slot_count *= 2;
    return clear_slots(dictionary, slot_count);
}

bool dictionary_start_direct(value_dictionary *dictionary, physical_type type, uint64_t base,
                             size_t span)
{
    empty(dictionary, type, true);
    dictionary->base = base;
    return clear_slots(dictionary, span + 1) && ARRAY_MAKE_ROOM(&dictionary->keys, span + 1);
}

/* The seed is an address, so that no input can be made to collide. Ids do not depend on it. */
static uint64_t seed_of(const value_dictionary *dictionary)
{
    return (uintptr_t)dictionary * 0xD6E8FEB86659FD93;
}

HOT_INLINE uint64_t fold(uint64_t a, uint64_t b)
{
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

HOT_INLINE size_t hash_key(uint64_t first, uint64_t second, uint64_t seed)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    return fold(first ^ seed, second ^ golden_ratio);
}

static bool make_room(value_dictionary *dictionary, size_t extra)
{
    bool is_text = is_text_type(dictionary->type);
    size_t needed = dictionary->count + extra;
    if (!ARRAY_RESERVE(&dictionary->keys, is_text ? 2 * needed : needed) ||
        (is_text && !ARRAY_RESERVE(&dictionary->texts, needed)))
        return false;
    size_t slot_count = dictionary->slots.count;
    if (needed * SLOTS_PER_VALUE <= slot_count)
        return true;
    while (needed * SLOTS_PER_VALUE > slot_count)
        slot_count *= slot_count < 128 * KIB ? 4 : 2;
    if (!clear_slots(dictionary, slot_count))
        return false;
    const uint64_t *keys = dictionary->keys.items;
    uint32_t *slots = dictionary->slots.items;
    uint64_t seed = seed_of(dictionary);
    for (size_t id = 0; id < dictionary->count; id++) {
        size_t at =
            is_text ? hash_key(keys[2 * id], keys[2 * id + 1], seed) : hash_key(keys[id], 0, seed);
        while (slots[at & (slot_count - 1)] != 0)
            at++;
        slots[at & (slot_count - 1)] = (uint32_t)id + 1;
    }
    return true;
}

/* The slots of a large table are fetched for a whole block before any of them is needed. */
static void add_words(value_dictionary *dictionary, value_list values, uint32_t *ids)
{
    uint32_t *slots = dictionary->slots.items;
    uint64_t *keys = dictionary->keys.items;
    size_t mask = dictionary->slots.count - 1;
    uint64_t seed = seed_of(dictionary);
    for (size_t i = 0; mask >= CACHED_SLOTS && i < values.count; i++)
        __builtin_prefetch(&slots[hash_key(values.words[i], 0, seed) & mask]);
    uint32_t count = (uint32_t)dictionary->count;
    for (size_t i = 0; i < values.count; i++) {
        uint64_t word = values.words[i];
        size_t at = hash_key(word, 0, seed) & mask;
        uint32_t slot;
        while ((slot = slots[at]) != 0 && UNLIKELY(keys[(size_t)slot - 1] != word))
            at = (at + 1) & mask;
        if (UNLIKELY(slot == 0)) {
            keys[count] = word;
            slots[at] = slot = ++count;
        }
        ids[i] = slot - 1;
    }
    dictionary->count = count;
}

/* Compares two texts of the same size, which is at least 16. */
HOT_INLINE bool long_texts_equal(const char *a, const char *b, size_t size)
{
    if (size > 32)
        return memcmp(a, b, size) == 0;
    size_t last = size - 16;
    return ((load_word(a) ^ load_word(b)) | (load_word(a + 8) ^ load_word(b + 8)) |
            (load_word(a + last) ^ load_word(b + last)) |
            (load_word(a + last + 8) ^ load_word(b + last + 8))) == 0;
}

HOT_INLINE uint64_t hash_long_text(rowmill_text text, uint64_t seed)
{
    if (text.size > 32)
        return XXH3_64bits_withSeed(text.data, text.size, seed);
    const char *last = text.data + text.size - 16;
    return fold(load_word(text.data) ^ seed, load_word(text.data + 8) + seed) +
           fold(load_word(last) - seed, load_word(last + 8) ^ seed);
}

/* Copies of the dictionary's members, which the compiler can keep in registers. */
typedef struct {
    uint32_t *slots;
    uint64_t *keys;
    size_t mask;
    uint64_t seed;
} text_table;

HOT_INLINE uint32_t add_text(value_dictionary *dictionary, text_table table,
                             const rowmill_text *text, uint64_t first, uint64_t second,
                             bool is_long)
{
    size_t at = hash_key(first, second, table.seed) & table.mask;
    for (; LIKELY(table.slots[at] != 0); at = (at + 1) & table.mask) {
        size_t id = table.slots[at] - 1;
        if (LIKELY(table.keys[2 * id] == first && table.keys[2 * id + 1] == second) &&
            (!is_long ||
             long_texts_equal(dictionary->texts.items[id].data, text->data, text->size)))
            return (uint32_t)id;
    }
    size_t id = dictionary->count++;
    table.slots[at] = (uint32_t)id + 1;
    table.keys[2 * id] = first;
    table.keys[2 * id + 1] = second;
    dictionary->texts.items[id] = *text;
    dictionary->text_size += text->size;
    return (uint32_t)id;
}

/* A text shorter than 16 bytes is its own key: its bytes, then zeros, then its size. A longer one
 * has its hash, and a last byte that no short one has. */
static void add_texts(value_dictionary *dictionary, value_list values, uint32_t *ids)
{
    static const uint8_t MASKS[2 * KEY_SIZE] = {255, 255, 255, 255, 255, 255, 255, 255,
                                                255, 255, 255, 255, 255, 255, 255, 255};
    text_table table = {dictionary->slots.items, dictionary->keys.items,
                        dictionary->slots.count - 1, seed_of(dictionary)};
    for (const rowmill_text *text = values.texts; text < values.texts + values.count; text++) {
        uint64_t size = text->size;
        if (LIKELY(size < KEY_SIZE)) {
            const uint8_t *mask = MASKS + KEY_SIZE - size;
            *ids++ =
                add_text(dictionary, table, text, load_word(text->data) & load_word(mask),
                         (load_word(text->data + 8) & load_word(mask + 8)) | size << 56, false);
        } else {
            *ids++ = add_text(dictionary, table, text, hash_long_text(*text, table.seed),
                              size | (uint64_t)255 << 56, true);
        }
    }
}

HOT_INLINE uint32_t add_direct(value_dictionary *dictionary, uint32_t *slot, uint64_t word)
{
    if (UNLIKELY(*slot == 0)) {
        dictionary->keys.items[dictionary->count++] = word;
        *slot = (uint32_t)dictionary->count;
    }
    return *slot - 1;
}

void dictionary_add_offsets(value_dictionary *dictionary, uint64_t base, const uint16_t *offsets,
                            size_t count, uint32_t *ids)
{
    uint32_t *slots = dictionary->slots.items + (base - dictionary->base);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        ids[i] = add_direct(dictionary, &slots[offsets[i]], base + offsets[i]);
}

bool dictionary_add(value_dictionary *dictionary, value_list values, uint32_t *ids)
{
    if (dictionary->is_direct) {
        for (size_t i = 0; i < values.count; i++) {
            uint64_t word = values.words[i];
            ids[i] =
                add_direct(dictionary, &dictionary->slots.items[word - dictionary->base], word);
        }
        return true;
    }
    for (size_t first = 0; first < values.count; first += BLOCK) {
        value_list block = values_slice(values, first, MIN(values.count - first, BLOCK));
        if (!make_room(dictionary, block.count))
            return false;
        if (is_text_type(values.type))
            add_texts(dictionary, block, ids + first);
        else
            add_words(dictionary, block, ids + first);
    }
    return true;
}

value_list dictionary_values(const value_dictionary *dictionary)
{
    value_list values = {
        .type = dictionary->type, .count = dictionary->count, .words = dictionary->keys.items};
    if (is_text_type(values.type))
        values.texts = dictionary->texts.items;
    return values;
}

size_t dictionary_plain_size(const value_dictionary *dictionary)
{
    size_t size = dictionary->count * physical_width(dictionary->type);
    return dictionary->type == PHYSICAL_BYTE_ARRAY ? size + dictionary->text_size : size;
}

void dictionary_free(value_dictionary *dictionary)
{
    free(dictionary->slots.items);
    free(dictionary->keys.items);
    free(dictionary->texts.items);
}
