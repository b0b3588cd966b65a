/* Counts the values of a report that reach no row.
 *
 * A value is what a field or a text object shows, if that is not blank. It counts once, although it
 * is written both raw and formatted. Any other text that is not blank is a value too, such as a
 * cell of a cross-tab. Attributes and the names of objects describe the layout, and are not values.
 *
 * The path of a value lists the areas and subreports around it, as in Group/GroupFooter. It is the
 * same in both dialects, and for an area of the main report `rows` accepts it.
 *
 * Functions that return bool return false only if memory runs out. */
#ifndef FORMATS_CRYSTAL_LEFT_OUT_H
#define FORMATS_CRYSTAL_LEFT_OUT_H

#include "formats/crystal/parser.h"

/* An area may be cut by the end of the chunk, or be read twice. So values are first noted in
 * parser->noted_values, which the adapter either counts or clears.
 *
 * The values are inside the element at `depth`, which must be marked. It is open, or the latest
 * token has closed it. */
ROWMILL_MUST_CHECK bool crystal_note_values(crystal_parser *parser, size_t depth, int64_t count,
                                            bool is_expected);
void crystal_count_noted_values(crystal_parser *parser);

/* Reads the element whose start tag is the latest token, and notes its values. The element must be
 * marked. It returns as an xml_element_reader does. */
xml_token crystal_skip_element(crystal_parser *parser, bool is_expected);

/* The handler's `leave_out_text`. */
void crystal_leave_out_text(xml_reader *reader, size_t depth);

/* A group's header is left out only if no row follows it. So its cells wait in
 * parser->unused_headers, which the adapter clears at each row. A field replaces a waiting one of
 * the same name and group. */
ROWMILL_MUST_CHECK bool crystal_await_row(crystal_parser *parser, const report_cell *cell,
                                          size_t depth);

/* Counts the waiting cells of the element that the latest token closed. */
ROWMILL_MUST_CHECK bool crystal_count_unused_headers(crystal_parser *parser);

#endif
