/* Reads an area, with the subreports in it, into a tree. Both functions read the element whose
 * start tag is the latest token, and return as an xml_element_reader does. */
#ifndef FORMATS_CRYSTAL_TREE_H
#define FORMATS_CRYSTAL_TREE_H

#include "formats/crystal/parser.h"
#include "formats/crystal/parts.h"
#include "formats/xml/tokenizer/types.h"

/* Appends the element's tree to parser->nodes. */
xml_token crystal_read_tree(crystal_parser *parser, report_part part);

/* Skips the element, with a warning if that leaves out any text. */
xml_token crystal_skip_element(crystal_parser *parser, report_part part);

#endif
