/* Splits XML into tags, checks that it is well-formed, and decodes its text.
 *
 * A token is a tag together with the text between it and the previous tag. References and CDATA in
 * that text are decoded, and comments and processing instructions are left out. A leaf element thus
 * takes only two tokens, and its text comes with the second:
 *
 *     <a k="1">      x &amp; y</a>      <b/>
 *     XML_START      XML_END "x & y"    XML_START, then XML_END ""
 *
 * The tokenizer works on one chunk at a time, and never keeps half a token. When the chunk ends too
 * soon, the caller rewinds to a checkpoint and saves the open elements. Any worker can load that
 * state and continue from there. */
#ifndef FORMATS_XML_TOKENIZER_TOKENIZER_H
#define FORMATS_XML_TOKENIZER_TOKENIZER_H

#include "formats/xml/tokenizer/types.h"

void xml_tokenizer_init(xml_tokenizer *tokenizer, const xml_document *document);
void xml_tokenizer_free(xml_tokenizer *tokenizer);

/* Starts on a chunk and restores its saved state. `rest` receives the bytes of that state that
 * follow the tokenizer's own. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool xml_tokenizer_load(xml_tokenizer *tokenizer, const rowmill_chunk *chunk,
                                           rowmill_text *rest);

/* Starts on the head of the file, at opening->header_bytes. */
void xml_tokenizer_load_head(xml_tokenizer *tokenizer, const rowmill_opening *opening);

/* Appends the open elements and their bindings to `state`. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool xml_tokenizer_save(const xml_tokenizer *tokenizer, byte_buffer *state);

/* Gives the innermost open element of a saved state, without loading that state. Returns false if
 * no element is open. */
bool xml_state_parent(rowmill_text state, rowmill_text *name, uint64_t *mark);

/* Reads the next token. After XML_CUT or XML_FAULT, call xml_rewind before reading on. */
HOT_INLINE xml_token xml_next(xml_tokenizer *tokenizer)
{
    return tokenizer->next(tokenizer);
}

/* Moves to `checkpoint`. The elements that were open there must still be open. */
void xml_rewind(xml_tokenizer *tokenizer, xml_checkpoint checkpoint);

#endif
