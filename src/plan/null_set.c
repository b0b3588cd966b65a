#include "plan/null_set.h"

/* Texts that start with a space have this bit, and the words share the others. */
enum { PADDED_BIT = 0x80, WORD_BITS = 7 };

static void add_word(null_set *set, rowmill_text word, uint8_t bit)
{
    set->first_bytes[word.size > 0 ? (uint8_t)word.data[0] : ' '] |= bit;
    for (size_t byte = 0; byte < COUNT_OF(set->second_bytes); byte++)
        if (word.size > 1 ? byte == (uint8_t)word.data[1] : is_space((char)byte))
            set->second_bytes[byte] |= bit;
    for (size_t i = 0; i < word.size; i++)
        set->has_digit |= is_digit(word.data[i]);
}

const null_set *null_set_new(const null_set *base, const rowmill_text *words, size_t count,
                             arena *allocator)
{
    size_t inherited = base != NULL ? base->count : 0;
    null_set *set = arena_allocate(allocator, sizeof *set);
    rowmill_text *all = arena_allocate(allocator, (inherited + count) * sizeof *all);
    if (set == NULL || all == NULL)
        return NULL;
    *set = (null_set){.words = all, .count = inherited + count};
    for (size_t byte = 0; byte < COUNT_OF(set->first_bytes); byte++) {
        set->first_bytes[byte] = is_space((char)byte) ? PADDED_BIT : 0;
        set->second_bytes[byte] = PADDED_BIT;
    }
    for (size_t i = 0; i < set->count; i++) {
        all[i] = i < inherited ? base->words[i] : words[i - inherited];
        add_word(set, all[i], (uint8_t)(1U << i % WORD_BITS));
    }
    return set;
}

const null_set *null_set_from_list(const null_set *base, rowmill_text list, arena *allocator)
{
    rowmill_text *words = arena_allocate(allocator, (list.size + 1) * sizeof *words);
    char *bytes = arena_allocate(allocator, list.size + 1);
    if (words == NULL || bytes == NULL)
        return NULL;
    size_t count = 0;
    for (const char *at = list.data, *end = at + list.size; at <= end; at++) {
        const char *word = bytes;
        bool is_quoted = at < end && *at == '"';
        for (at += is_quoted; at < end && (is_quoted || *at != ','); at++) {
            if (is_quoted && *at == '"' && (at + 1 == end || at[1] != '"')) {
                is_quoted = false;
                continue;
            }
            at += is_quoted && *at == '"';
            *bytes++ = *at;
        }
        words[count++] = text_between(word, bytes);
    }
    return null_set_new(base, words, count, allocator);
}

bool null_set_search(const null_set *set, rowmill_text text)
{
    bool is_padded =
        text.size > 0 && (is_space(text.data[0]) || is_space(text.data[text.size - 1]));
    rowmill_text trimmed = is_padded ? text_trim(text) : TEXT("");
    for (size_t i = 0; i < set->count; i++)
        if (text_equals(text, set->words[i]) ||
            (trimmed.size > 0 && text_equals(trimmed, set->words[i])))
            return true;
    return false;
}
