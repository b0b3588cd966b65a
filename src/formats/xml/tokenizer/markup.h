/* Reads the markup that is not a tag: comments, processing instructions, and everything outside the
 * root element. */
#ifndef FORMATS_XML_TOKENIZER_MARKUP_H
#define FORMATS_XML_TOKENIZER_MARKUP_H

#include "formats/xml/tokenizer/types.h"

/* Tells whether the text starts as XML does, after any byte order marks and spaces. */
bool xml_is_likely(rowmill_text head);

/* Skips the comment or processing instruction at `at`. Returns its end, or NULL on failure (see
 * fault.h). `other` is the opening of the only other "<!" markup allowed here, for which the caller
 * has already checked. */
const char *xml_skip_comment_or_instruction(xml_tokenizer *tokenizer, const char *at,
                                            rowmill_text other);

/* Reads on from tokenizer->at while no element is open. XML_START means that tokenizer->tag points
 * to a start tag, which the caller must then read. */
xml_token xml_read_outside(xml_tokenizer *tokenizer);

#endif
