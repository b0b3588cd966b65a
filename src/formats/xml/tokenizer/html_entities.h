/* The named characters of HTML 4 and XHTML 1, for dtd="html". */
#ifndef FORMATS_XML_TOKENIZER_HTML_ENTITIES_H
#define FORMATS_XML_TOKENIZER_HTML_ENTITIES_H

#include "base/buffer.h"

/* Appends a DTD that declares them. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool xml_append_html_entities(byte_buffer *dtd);

#endif
