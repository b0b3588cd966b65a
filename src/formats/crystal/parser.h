/* The working memory of the Crystal Reports adapter. Each worker owns one parser, and shares only
 * its format. */
#ifndef FORMATS_CRYSTAL_PARSER_H
#define FORMATS_CRYSTAL_PARSER_H

#include "formats/crystal/format.h"
#include "formats/crystal/parts.h"
#include "formats/xml/reader/types.h"
#include "formats/xml/tokenizer/types.h"

/* A header is repeated on each row below it, so every level of subreports multiplies the output. */
enum { MAX_SUBREPORT_DEPTH = 3 };

/* A node of the tree that tree.c builds. Nodes are stored in document order, so a node's
 * descendants follow it directly. */
typedef struct {
    report_part part;
    size_t span; /* The number of nodes in this subtree, including this one. */
    rowmill_text name;
    /* For a field this is its value, whose `data` is NULL for null. For any other node,
     * `text.value` is the element as it is written. */
    xml_text text;
    xml_text unused_text; /* A field's raw or formatted value, whichever was not chosen. */
} report_node;

/* A field or subreport of the record that is being put, with the name of its column. */
typedef struct {
    const report_node *node; /* NULL if the cell repeats an earlier one with the same value. */
    rowmill_text name;
    unsigned occurrences; /* The last number used in renaming a repeat, as in "name_2". */
} report_cell;

typedef struct {
    xml_reader reader;
    const crystal_format *format;
    ARRAY_OF(report_node) nodes;
    size_t subreport_depth;
    rowmill_text subreport_names[MAX_SUBREPORT_DEPTH]; /* The open ones, outermost first. */
    ARRAY_OF(report_cell) cells; /* A stack, because the records of subreports nest. */
    name_table cell_names;       /* Finds repeated names. It is empty between records. */
    byte_buffer name;            /* Working memory for building a name. */
    byte_buffer noted_values;    /* See left_out.h. */

    bool is_record_predicted; /* See tables.c. */
    /* The next two fields are the adapter's saved state. They hold the cells of headers that no row
     * has got yet, and the subreports in the headers of the open groups. */
    byte_buffer unused_headers;
    byte_buffer carried_lists;
    byte_buffer state; /* Working memory for saving them. */
} crystal_parser;

#endif
