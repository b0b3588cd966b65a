/* Reads XML as related tables: decides where each element goes, and whether it is a record or is
 * entered. adapter/skeleton.h explains both. */
#ifndef FORMATS_XML_TABLES_H
#define FORMATS_XML_TABLES_H

#include "formats/xml/parser.h"

/* Takes the element whose start tag is the latest token, and which has this state of the row
 * path. */
void xml_take_table_element(xml_parser *parser, row_state state);

#endif
