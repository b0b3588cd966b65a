/* Puts the elements of a row into the builder as fields. The functions that return a token read one
 * whole element, and return as an xml_element_reader does. */
#ifndef FORMATS_XML_PUT_ELEMENTS_H
#define FORMATS_XML_PUT_ELEMENTS_H

#include "formats/xml/parser.h"
#include "formats/xml/reader/types.h"
#include "formats/xml/tokenizer/types.h"

/* The handler's `read_row`. */
xml_token xml_put_row(xml_reader *reader);

/* Puts the element whose start tag is the latest token as a field of `parent`. The first function
 * applies the `pivot` option to that element, and the second does not. */
xml_token xml_put_child(xml_parser *parser, column *parent);
xml_token xml_put_unpivoted(xml_parser *parser, column *parent);

/* Puts that element into `field` itself. */
xml_token xml_put_into(xml_parser *parser, column *field);

/* Rewinds to the element at `start`, and puts it into `field` exactly as it is written. */
xml_token xml_put_source(xml_reader *reader, column *field, xml_checkpoint start);

/* Puts each attribute except xsi:nil as a field of `parent`. */
void xml_put_attributes(xml_parser *parser, column *parent, const xml_attribute *attributes,
                        size_t count);

/* Puts a key into a map, and returns the column for its value. */
column *xml_put_key(xml_reader *reader, const column *map, rowmill_text key);

/* Finds the field for the text of an element that is a struct or map. */
column *xml_find_text_field(xml_reader *reader, column *element);

/* Puts those of the latest start tag, whose element has just been entered. */
void xml_put_entered_attributes(xml_parser *parser, column *element);

/* Returns the key of the field for an element or attribute of this name. */
field_key xml_field_key(xml_parser *parser, const xml_name *name, field_role role);

#endif
