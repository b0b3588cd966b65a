/* Reads the names of elements and attributes, in any script. This is the slow path: the kernel
 * reads short ASCII names itself. */
#ifndef FORMATS_XML_TOKENIZER_NAMES_H
#define FORMATS_XML_TOKENIZER_NAMES_H

#include <assert.h>

#include "base/text.h"
#include "formats/xml/tokenizer/types.h"

/* Tells whether a name may start with the character at `at`. */
bool xml_starts_name(const char *at);

/* Returns the end of the name that starts at `at`, or `at` if no name starts there. */
const char *xml_name_end(const char *at);

/* Reads a name and splits off its prefix. Returns its end, or NULL on failure (see fault.h). */
const char *xml_read_any_name(xml_tokenizer *tokenizer, const char *at, xml_name *name);

/* Finds the first thing that looks like a start tag, and gives its name. Returns its "<", or `end`
 * if there is none. The result is only a guess, because it may lie in a comment or in CDATA. */
const char *xml_find_start_tag(const char *at, const char *end, rowmill_text *name);

/* The hash is quick rather than strong: it covers the first eight bytes, the last byte and the
 * size. */
HOT_INLINE uint32_t xml_hash_name(rowmill_text name)
{
    assert(name.size > 0);
    uint64_t word = load_word(name.data) << 8 * (8 - MIN(name.size, 8));
    word ^= name.size << 8 | (uint8_t)name.data[name.size - 1];
    return (uint32_t)((word ^ word >> 32) * 0x9E3779B97F4A7C15U >> 32);
}

#endif
