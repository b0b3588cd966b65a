/* The parts of the tokenizer that are compiled once for each instruction set. */
#ifndef FORMATS_XML_TOKENIZER_TOKENIZER_KERNEL_H
#define FORMATS_XML_TOKENIZER_TOKENIZER_KERNEL_H

#include "formats/xml/tokenizer/types.h"
#include "simd/kernel.h"

/* Reads one token. Callers reach it through xml_next. */
KERNEL_DECLARE(xml_token, xml_next_token, (xml_tokenizer * tokenizer));

/* KERNEL_DECLARE needs a result type that is a single word. */
typedef const char *xml_position;

/* Reads and decodes the text at `at`, whatever it contains. Returns the position of its closing
 * quote or of the next tag, or NULL on failure (see fault.h). */
KERNEL_DECLARE(xml_position, xml_read_any_text,
               (xml_tokenizer * tokenizer, const char *at, char quote, xml_text *text));

#endif
