/* The parts of the tokenizer that need no vectors. A NULL position or a false result means that the
 * token cannot be had, and xml_halt then says why. */
#ifndef FORMATS_XML_SYNTAX_H
#define FORMATS_XML_SYNTAX_H

#include "formats/xml/tokenizer.h"

/* In place of the quote around an attribute's value. */
#define IN_CONTENT '\0'

KERNEL_DECLARE(xml_token, xml_next_token, (xml_tokenizer * tokens));

typedef const char *xml_position;

/* Reads the text at `at`, however it is written. Returns its closing quote, or the next tag. */
KERNEL_DECLARE(xml_position, xml_read_any_text,
               (xml_tokenizer * tokens, const char *at, char quote, xml_text *text));

HOT_INLINE xml_token xml_halt(const xml_tokenizer *tokens)
{
    return tokens->fault != NULL ? XML_FAULT : XML_CUT;
}

/* Something other than `expected` is at `at`, within a tag; or the bytes end there. */
xml_token xml_expected(xml_tokenizer *tokens, const char *at, const char *expected);

/* Past the characters that a name may hold. */
const char *xml_name_end(const char *at);

/* Reads a name of any length or script. */
const char *xml_read_any_name(xml_tokenizer *tokens, const char *at, xml_name *name);

/* Decodes the one reference, line end, comment, CDATA section or the like at `at` onto
 * tokens->decoding. */
const char *xml_decode_one(xml_tokenizer *tokens, const char *at, char quote);

/* Reads on from tokens->at, outside every element. XML_START means that a tag comes next. */
xml_token xml_read_outside(xml_tokenizer *tokens);

/* For the element just pushed: takes the declarations out of its attributes, and gives every name
 * its namespace. */
bool xml_resolve_namespaces(xml_tokenizer *tokens);

/* Declares a namespace on the innermost open element. False only if memory runs out. */
ROWMILL_MUST_CHECK bool xml_bind(xml_tokenizer *tokens, rowmill_text prefix, rowmill_text space);
void xml_unbind(xml_tokenizer *tokens, size_t kept);

/* Fails if two attributes have one name. */
bool xml_check_attributes_differ(xml_tokenizer *tokens);

/* For xml_name: of the first eight bytes, the last one and the size. */
HOT_INLINE uint32_t xml_hash_name(rowmill_text name)
{
    uint64_t word = load_word(name.data) << 8 * (8 - MIN(name.size, 8));
    word ^= name.size << 8 | (uint8_t)name.data[name.size - 1];
    return (uint32_t)((word ^ word >> 32) * 0x9E3779B97F4A7C15U >> 32);
}

HOT_INLINE bool xml_push(xml_tokenizer *tokens, rowmill_text name)
{
    size_t depth = tokens->open.count;
    rowmill_text space = depth > 0 ? tokens->open.items[depth - 1].default_space : TEXT("");
    return ARRAY_PUSH(&tokens->open, (xml_element){name, space, tokens->bindings.count, 0});
}

HOT_INLINE void xml_pop(xml_tokenizer *tokens)
{
    size_t kept = tokens->open.items[--tokens->open.count].outer_bindings;
    if (UNLIKELY(tokens->bindings.count > kept))
        xml_unbind(tokens, kept);
}

HOT_INLINE const char *xml_skip_spaces(const char *at)
{
    while (is_space(*at))
        at++;
    return at;
}

#endif
