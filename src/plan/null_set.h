/* The texts that `null_values` lists for a column. A value matches with or without the spaces
 * around it. */
#ifndef PLAN_NULL_SET_H
#define PLAN_NULL_SET_H

#include "base/buffer.h"
#include "base/text.h"

typedef struct {
    const rowmill_text *words; /* Their bytes are in an arena, so parsers may read past them. */
    size_t count;
    bool has_digit; /* Some word has one, so it may pass for a number or a date. */

    /* Each word has a bit, which it sets here for its first and for its second byte. A text can
     * match only if its own two bytes have a bit in common. A byte that is missing counts as a
     * space. */
    uint8_t first_bytes[256];
    uint8_t second_bytes[256];
} null_set;

/* Makes the set of the words of `base`, which may be NULL, and of `words`. It keeps pointers to
 * their bytes. Returns NULL if memory runs out. */
const null_set *null_set_new(const null_set *base, const rowmill_text *words, size_t count,
                             arena *allocator);

/* Does the same for a list with commas between its words, which may be quoted as in CSV. */
const null_set *null_set_from_list(const null_set *base, rowmill_text list, arena *allocator);

bool null_set_search(const null_set *set, rowmill_text text);

/* Clears most texts without a branch. Two bytes must be readable from the start of the text. */
HOT_INLINE bool null_set_may_have(const null_set *set, rowmill_text text)
{
    uint8_t first = (uint8_t)text.data[0];
    uint8_t second = (uint8_t)text.data[1];
    return set->first_bytes[text.size > 0 ? first : ' '] &
           set->second_bytes[text.size > 1 ? second : ' '];
}

/* Does the same for a text that starts at `at` and is not empty, before its end is known. */
HOT_INLINE bool null_set_may_start(const null_set *set, const char *at)
{
    return set->first_bytes[(uint8_t)at[0]] &
           (set->second_bytes[(uint8_t)at[1]] | set->second_bytes[' ']);
}

HOT_INLINE bool null_set_has(const null_set *set, rowmill_text text)
{
    return UNLIKELY(null_set_may_have(set, text)) && null_set_search(set, text);
}

#endif
