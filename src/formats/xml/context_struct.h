/* An element with children that the `context` option selects. It is kept as its source, together
 * with the open elements and namespaces around it. A second parser reads that into each row, so the
 * element becomes just what it would inside a row. */
#ifndef FORMATS_XML_CONTEXT_STRUCT_H
#define FORMATS_XML_CONTEXT_STRUCT_H

#include "formats/xml/parser.h"

/* Replaces the contents of `kept` by the element whose start tag is the latest token. Returns false
 * if memory runs out. */
ROWMILL_MUST_CHECK bool xml_keep_struct(xml_reader *reader, rowmill_text source, byte_buffer *kept);

/* The struct_putter's `put`. It takes the second parser. */
void xml_put_struct(void *parser, column *field, rowmill_text kept);

#endif
