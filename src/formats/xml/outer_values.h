/* The attributes and texts outside the rows. Each goes to the `context` option, or is counted as
 * left out. The reader never rewinds over one, so each is reported exactly once. */
#ifndef FORMATS_XML_OUTER_VALUES_H
#define FORMATS_XML_OUTER_VALUES_H

#include "formats/xml/parser.h"
#include "formats/xml/tokenizer/lookahead.h"

/* These report the start tag and the end tag of an element that is not a row, as the latest token.
 * The element must have its mark already. They stop the parse if memory runs out, and the
 * first also stops it before the tag if `context` must see more of the element than the chunk has.
 */
void xml_enter_outer_element(xml_parser *parser);
void xml_leave_outer_element(xml_parser *parser);

/* Starts a look for the tests of a path. */
xml_lookahead xml_look_for_tests(xml_reader *reader);

/* Returns true if the parse can go on after a look from `start`, and otherwise stops it. A
 * malformed element is left for the parse to meet. */
bool xml_check_look(xml_reader *reader, const xml_lookahead *ahead, xml_checkpoint start);

/* These append the part of a parser's state that is for `context`, and load it. */
ROWMILL_MUST_CHECK bool xml_save_context(const xml_parser *parser, byte_buffer *state);
ROWMILL_MUST_CHECK rowmill_status xml_load_context(xml_parser *parser, rowmill_text state);

/* The handler's `leave_out_text`. */
void xml_leave_out_text(xml_reader *reader, size_t depth);

#endif
