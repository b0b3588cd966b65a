/* Puts the tree of an area into a row, and carries the fields of group headers onto later rows. */
#ifndef FORMATS_CRYSTAL_PUT_H
#define FORMATS_CRYSTAL_PUT_H

#include "formats/crystal/parser.h"
#include "formats/xml/reader/types.h"
#include "formats/xml/tokenizer/types.h"

/* The handler's `read_row`. */
xml_token crystal_put_row(xml_reader *reader);

/* Carries the headers in parser->nodes onto the rows inside the open element at `depth`. */
ROWMILL_MUST_CHECK rowmill_status crystal_carry_headers(crystal_parser *parser, size_t depth);

/* Stops carrying the headers of the elements at `depth` and deeper. */
void crystal_drop_headers(crystal_parser *parser, size_t depth);

/* Puts the fields that are directly in `node` into `parent`. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool crystal_put_fields(crystal_parser *parser, column *parent,
                                           const report_node *node);

/* Returns the value of the node's field that `split_by` names, which is empty if it has none. */
rowmill_text crystal_split_value(const crystal_parser *parser, const report_node *node);

#endif
