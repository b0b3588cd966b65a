/* The working memory of the XML adapter. Each worker owns one parser, and shares only its
 * format. */
#ifndef FORMATS_XML_PARSER_H
#define FORMATS_XML_PARSER_H

#include "formats/xml/format.h"
#include "formats/xml/reader/types.h"

enum { CACHED_FIELDS = 256, CACHED_NAME_SIZE = 24 };

/* The result of looking up a field by name. URIs are compared by address, so an entry is valid only
 * within one chunk. */
typedef struct {
    const column *parent;
    const char *uri;
    uint64_t name[CACHED_NAME_SIZE / 8]; /* The name with its prefix, padded with zeros. */
    column *field;
    field_role role;
    uint32_t generation;
} cached_field;

/* How often the elements at one path of the sample have each kind of content. */
typedef struct {
    uint32_t only_text;
    uint32_t one_child;
    uint32_t several_children;
    uint32_t mixed;
} content_count;

typedef struct {
    bool are_made;
    ARRAY_OF(content_count) paths; /* The first stands for the document. */
    name_table children;           /* From a path's index and a name to the child's index. */
} content_counts;

/* Siblings that have the same column and follow each other directly. */
typedef struct {
    const column *field;
    bool is_single;    /* It has only one element. */
    bool is_scattered; /* Another run of the same parent has the same column. */
} sibling_run;

typedef struct xml_parser {
    xml_reader reader;
    const xml_format *format;
    context_tracker *context; /* NULL unless the `context` option is given. */
    byte_buffer context_state;
    byte_buffer sibling_counts; /* See sibling_index.h. */

    /* These are for context_struct.h: working memory, the second parser, and in that one the row
     * that it has last put into. */
    byte_buffer kept_struct;
    struct xml_parser *struct_parser;
    const char *struct_row;

    byte_buffer value_path;        /* Working memory for the path of a value outside the rows. */
    ARRAY_OF(rowmill_text) path;   /* The last row's path. Any other start tag clears it. */
    content_counts content_counts; /* See mixed_content.h. */
    ARRAY_OF(sibling_run) runs;    /* See sibling_order.h. It is a stack, because elements nest. */
    size_t first_run;              /* The first run among the children of the innermost parent. */
    /* With related tables, this is the column of the next record, or NULL if that is a row. For a
     * pivoted record it is the parent. */
    column *record;
    bool is_record_pivoted;
    cached_field cached[CACHED_FIELDS]; /* Indexed by a hash of the name and the parent. */
    uint32_t generation;                /* Raising it invalidates every entry of `cached`. */
    uint32_t shape_epoch;               /* The builder's value when `cached` was last checked. */
} xml_parser;

#endif
