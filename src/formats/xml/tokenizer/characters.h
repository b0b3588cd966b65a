/* Small tests and searches on the bytes of a chunk. */
#ifndef FORMATS_XML_TOKENIZER_CHARACTERS_H
#define FORMATS_XML_TOKENIZER_CHARACTERS_H

#include "base/text.h"
#include "formats/xml/tokenizer/types.h"

HOT_INLINE bool xml_is_blank(rowmill_text text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (!is_space(text.data[i]))
            return false;
    }
    return true;
}

/* The loop needs no bound, because zero bytes follow every chunk. */
HOT_INLINE const char *xml_skip_spaces(const char *at)
{
    while (is_space(*at))
        at++;
    return at;
}

/* Returns the size of the UTF-8 sequence that starts with `byte`. */
static inline size_t xml_utf8_size(char byte)
{
    unsigned char lead = (unsigned char)byte;
    return lead < 0xC0 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
}

static inline rowmill_text xml_rest_from(const xml_tokenizer *tokenizer, const char *at)
{
    return text_between(at, tokenizer->end);
}

/* Returns the first occurrence of `word` in the chunk from `at` on, or NULL. */
static inline const char *xml_search_from(const xml_tokenizer *tokenizer, const char *at,
                                          rowmill_text word)
{
    return memmem(at, (size_t)(tokenizer->end - at), word.data, word.size);
}

#endif
