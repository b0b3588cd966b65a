/* Prints the tags and text of a document as expat and as our tokenizer see them, for comparison. */
#ifndef TESTS_SUPPORT_XML_EVENTS_H
#define TESTS_SUPPORT_XML_EVENTS_H

#include "simd/kernel.h"
#include "support.h"

/* Both functions append to `events`, and return whether the document is well-formed. */
bool read_with_expat(rowmill_text document, byte_buffer *events);
bool read_with_tokenizer(rowmill_text document, kernel_id kernel, byte_buffer *events);

/* Expat refuses control characters, whether raw or as references, but our tokenizer accepts
 * them. */
bool has_control_character(rowmill_text text);

#endif
