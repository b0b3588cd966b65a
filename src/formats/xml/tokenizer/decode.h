/* The slow path for text, which decodes whatever the vector loop in text_simd.h stops at. */
#ifndef FORMATS_XML_TOKENIZER_DECODE_H
#define FORMATS_XML_TOKENIZER_DECODE_H

#include "formats/xml/tokenizer/types.h"

/* Decodes the one reference, line end, comment, CDATA section or other special byte at `at`, and
 * appends the result to tokenizer->decoding. Returns the position after it, or NULL on failure (see
 * fault.h). */
const char *xml_decode_one(xml_tokenizer *tokenizer, const char *at, char quote);

/* Makes a copy of `bytes` that is valid until xml_release_text. If memory runs out, it records a
 * fault and returns false. */
bool xml_keep_text(xml_tokenizer *tokenizer, const byte_buffer *bytes, rowmill_text *kept);

/* Frees all decoded text, which invalidates every xml_text given out so far. */
HOT_INLINE void xml_release_text(xml_tokenizer *tokenizer)
{
    if (UNLIKELY(tokenizer->has_decoded))
        arena_clear(&tokenizer->decoded);
    tokenizer->has_decoded = false;
}

#endif
