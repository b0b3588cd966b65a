#include "write/parquet/encoding/dictionary.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Room is made for a block of values at a time, which keeps that check out of the loops. Few slots
 * are taken, because each collision is a branch that cannot be predicted. */
enum { BLOCK = 256, SLOTS_PER_VALUE = 4, MAX_FIRST_SLOTS = 16384 };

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
    return fold(first ^ seed, second ^ seed ^ golden_ratio) * golden_ratio >> 32;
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

/* A block is hashed before any of it is looked up. That loop has no branch to mispredict, and gives
 * the slots time to arrive. */
static void add_words(value_dictionary *dictionary, value_list values, uint32_t *ids)
{
    uint32_t *slots = dictionary->slots.items;
    uint64_t *keys = dictionary->keys.items;
    size_t mask = dictionary->slots.count - 1;
    uint64_t seed = seed_of(dictionary);
    for (size_t i = 0; i < values.count; i++) {
        ids[i] = (uint32_t)(hash_key(values.words[i], 0, seed) & mask);
        __builtin_prefetch(&slots[ids[i]]);
    }
    uint32_t count = (uint32_t)dictionary->count;
    for (size_t i = 0; i < values.count; i++) {
        uint64_t word = values.words[i];
        size_t at = ids[i];
        while (UNLIKELY(slots[at] != 0 && keys[slots[at] - 1] != word))
            at = (at + 1) & mask;
        if (UNLIKELY(slots[at] == 0)) {
            keys[count++] = word;
            slots[at] = count;
        }
        ids[i] = slots[at] - 1;
    }
    dictionary->count = count;
}

/* A text shorter than 16 bytes is its own key: its bytes, then zeros, then its size. A longer one
 * has its hash, and a last byte that no short one has. */
HOT_INLINE void make_key(rowmill_text text, uint64_t seed, uint64_t key[2])
{
    static const uint8_t MASKS[2 * TEXT_PADDING] = {255, 255, 255, 255, 255, 255, 255, 255,
                                                    255, 255, 255, 255, 255, 255, 255, 255};
    if (LIKELY(text.size < TEXT_PADDING)) {
        const uint8_t *mask = MASKS + TEXT_PADDING - text.size;
        key[0] = load_word(text.data) & load_word(mask);
        key[1] = (load_word(text.data + 8) & load_word(mask + 8)) | (uint64_t)text.size << 56;
        return;
    }
    const char *last = text.data + text.size - 16;
    if (text.size <= 32)
        key[0] = fold(load_word(text.data) ^ seed, load_word(text.data + 8) + seed) +
                 fold(load_word(last) - seed, load_word(last + 8) ^ seed);
    else
        key[0] = XXH3_64bits_withSeed(text.data, text.size, seed);
    key[1] = text.size | (uint64_t)255 << 56;
}

HOT_INLINE size_t find_key(const uint32_t *slots, size_t mask, const uint64_t *keys, size_t at,
                           const uint64_t key[2])
{
    while (UNLIKELY(slots[at] != 0 && (keys[2 * (size_t)slots[at] - 2] != key[0] ||
                                       keys[2 * (size_t)slots[at] - 1] != key[1])))
        at = (at + 1) & mask;
    return at;
}

HOT_INLINE void look_up_texts(value_dictionary *dictionary, value_list values,
                              uint64_t (*block_keys)[2], bool has_long_texts, uint32_t *ids)
{
    uint32_t *slots = dictionary->slots.items;
    uint64_t *keys = dictionary->keys.items;
    rowmill_text *texts = dictionary->texts.items;
    size_t mask = dictionary->slots.count - 1;
    for (size_t i = 0; i < values.count; i++) {
        size_t at = find_key(slots, mask, keys, ids[i], block_keys[i]);
        /* A short text passes too, which costs less than a branch on its size. */
        while (has_long_texts && slots[at] != 0 &&
               memcmp(texts[slots[at] - 1].data, values.texts[i].data, values.texts[i].size) != 0)
            at = find_key(slots, mask, keys, (at + 1) & mask, block_keys[i]);
        if (UNLIKELY(slots[at] == 0)) {
            size_t id = dictionary->count++;
            slots[at] = (uint32_t)id + 1;
            memcpy(&keys[2 * id], block_keys[i], sizeof block_keys[i]);
            texts[id] = values.texts[i];
            dictionary->text_size += texts[id].size;
        }
        ids[i] = slots[at] - 1;
    }
}

static void add_texts(value_dictionary *dictionary, value_list values, uint32_t *ids)
{
    const uint32_t *slots = dictionary->slots.items;
    size_t mask = dictionary->slots.count - 1;
    uint64_t seed = seed_of(dictionary);
    uint64_t block_keys[BLOCK][2];
    size_t all_sizes = 0;
    for (size_t i = 0; i < values.count; i++) {
        make_key(values.texts[i], seed, block_keys[i]);
        all_sizes |= values.texts[i].size;
        ids[i] = (uint32_t)(hash_key(block_keys[i][0], block_keys[i][1], seed) & mask);
        __builtin_prefetch(&slots[ids[i]]);
    }
    if (all_sizes < TEXT_PADDING)
        look_up_texts(dictionary, values, block_keys, false, ids);
    else
        look_up_texts(dictionary, values, block_keys, true, ids);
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
