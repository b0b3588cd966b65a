/* The `pivot` option, which turns an element such as <tag k="name" v="Ann"/> into the field that
 * its key names. */
#ifndef FORMATS_XML_PIVOT_H
#define FORMATS_XML_PIVOT_H

#include "formats/xml/format.h"
#include "formats/xml/parser.h"
#include "formats/xml/tokenizer/types.h"

ROWMILL_MUST_CHECK rowmill_status xml_read_pivot_option(xml_format *format,
                                                        const rowmill_options *options,
                                                        rowmill_error *error);

/* Returns the pivot for elements of this name, or NULL if they are not pivoted. */
const xml_pivot *xml_find_pivot(const xml_format *format, rowmill_text name);

/* Puts the element whose start tag is the latest token as a field of `parent`. It returns as an
 * xml_element_reader does. */
xml_token xml_put_pivoted(xml_parser *parser, column *parent, const xml_pivot *pivot);

/* The handler's `put_pair`. */
bool xml_put_known_pair(xml_reader *reader, column *parent, size_t pivot_index);

#endif
