/* Decides what becomes of an element that has text beside its children.
 *
 *     <title>CO<sub>2</sub></title>              text with inline tags
 *     <a><st>Main</st>.<no>12</no></a>           a struct with a stray character
 *
 * One such element does not show which of the two it is, but the others at its path do. They are
 * counted in a sample from the start of the file and of the scan's first file, so every worker
 * comes to the same answer. Most files have no mixed content, so a parser reads the sample only
 * when it first needs to. */
#ifndef FORMATS_XML_MIXED_CONTENT_H
#define FORMATS_XML_MIXED_CONTENT_H

#include "formats/xml/parser.h"

/* Copies the sample from the head. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool xml_keep_sample(xml_format *format, const rowmill_opening *opening);

/* Tells whether the children of the element at `depth` keep their columns although it has text too.
 * The element is open, or the latest token has closed it. `field` is its column. */
bool xml_keeps_children(xml_parser *parser, const column *field, size_t depth,
                        const xml_name *first_child);

void xml_content_counts_free(content_counts *counts);

#endif
