/* Warns where the order of siblings carries meaning that their columns lose.
 *
 *     <k>a</k> <v>1</v> <k>b</k> <k>c</k> <v>3</v>
 *
 * This gives the lists [a, b, c] and [1, 3], which no longer say that 3 belongs to c. Nothing is
 * lost if the elements of each name stand together, or if the names take strict turns.
 *
 * The fast path checks no order, so it must never take a row in which a list resumes after another
 * sibling. Such a row is not learnt. The lists that each open element has had so far are also part
 * of the learner's states, so that it cannot piece such a row together from the gaps of others. */
#ifndef FORMATS_XML_SIBLING_ORDER_H
#define FORMATS_XML_SIBLING_ORDER_H

#include "formats/xml/parser.h"

/* What xml_end_siblings needs to return to the enclosing element. */
typedef struct {
    size_t first_run;
    uint64_t history;
} outer_siblings;

/* Call these before the first child of an element and after its last. */
outer_siblings xml_begin_siblings(xml_parser *parser);
void xml_end_siblings(xml_parser *parser, outer_siblings outer, bool checks_order);

/* Call this for each child, before any of it is put. */
void xml_add_sibling(xml_parser *parser, const column *field);

/* Returns a hash of the column of the latest sibling. An element that is no sibling itself must add
 * it to the learner's history, because the next sibling is compared with that column. */
uint64_t xml_hash_latest_sibling(const xml_parser *parser);

#endif
