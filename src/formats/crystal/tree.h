/* Reads an area, with the subreports in it, into a tree, and notes the values that have no place
 * there. */
#ifndef FORMATS_CRYSTAL_TREE_H
#define FORMATS_CRYSTAL_TREE_H

#include "formats/crystal/parser.h"
#include "formats/crystal/parts.h"
#include "formats/xml/tokenizer/types.h"

/* Appends the tree of the element whose start tag is the latest token to parser->nodes. It returns
 * as an xml_element_reader does. */
xml_token crystal_read_tree(crystal_parser *parser, report_part part);

/* Reads the next tag among an element's children, and notes any text before it as left out. */
xml_token crystal_next_child(crystal_parser *parser);

/* Appends the nodes of any marked element, as crystal_read_tree does. This is for related tables,
 * for which a tree holds every area and every text. */
xml_token crystal_read_element(crystal_parser *parser);

#endif
