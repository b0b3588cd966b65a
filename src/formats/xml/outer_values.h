/* The attributes and texts outside the rows. Each goes to the `context` option, or is counted as
 * left out. The reader never rewinds over one, so each is reported exactly once. */
#ifndef FORMATS_XML_OUTER_VALUES_H
#define FORMATS_XML_OUTER_VALUES_H

#include "formats/xml/parser.h"

/* These report the start tag and the end tag of an element that is not a row, as the latest token.
 * The element must have its mark already. They stop the parse if memory runs out. */
void xml_enter_outer_element(xml_parser *parser);
void xml_leave_outer_element(xml_parser *parser);

/* The handler's `leave_out_text`. */
void xml_leave_out_text(xml_reader *reader, size_t depth);

#endif
