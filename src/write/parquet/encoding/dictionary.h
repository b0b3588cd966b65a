/* Numbers the distinct values of a column in the order that they first appear. */
#ifndef WRITE_PARQUET_ENCODING_DICTIONARY_H
#define WRITE_PARQUET_ENCODING_DICTIONARY_H

#include "write/parquet/encoding/values.h"

/* A zeroed struct is ready to be started. Texts are borrowed until the next start. */
typedef struct {
    physical_type type;
    size_t count;
    size_t text_size;
    ARRAY_OF(uint32_t) slots; /* Each holds an id plus one, or 0. */
    ARRAY_OF(uint64_t) keys;  /* A word is its own key. A text has two. */
    ARRAY_OF(rowmill_text) texts;
    bool is_direct; /* If set, a word's slot is its distance from `base`, and nothing is hashed. */
    uint64_t base;
} value_dictionary;

/* Every function that returns a bool returns false if memory runs out. */

/* Empties the dictionary, for about `value_count` values of any kind. */
ROWMILL_MUST_CHECK bool dictionary_start(value_dictionary *dictionary, physical_type type,
                                         size_t value_count);

/* Empties it, for words from `base` to `base` + `span` only. */
ROWMILL_MUST_CHECK bool dictionary_start_direct(value_dictionary *dictionary, physical_type type,
                                                uint64_t base, size_t span);

/* Writes the id of each value, adding those that are new. */
ROWMILL_MUST_CHECK bool dictionary_add(value_dictionary *dictionary, value_list values,
                                       uint32_t *ids);

/* The same for the words `base` + offset, in a direct dictionary. */
void dictionary_add_offsets(value_dictionary *dictionary, uint64_t base, const uint16_t *offsets,
                            size_t count, uint32_t *ids);

value_list dictionary_values(const value_dictionary *dictionary);
size_t dictionary_plain_size(const value_dictionary *dictionary);
void dictionary_free(value_dictionary *dictionary);

#endif
