/* What the files of the XML adapter share. */
#ifndef FORMATS_XML_FORMAT_H
#define FORMATS_XML_FORMAT_H

#include "adapter/context.h"
#include "adapter/row_detection/count_paths.h"
#include "formats/xml/record.h"

typedef enum { PART_ATTRIBUTE, PART_CHILD, PART_TEXT } part_kind;

/* Where a pivoted element has its key or its value. */
typedef struct {
    part_kind kind;
    rowmill_text name;
} pivot_part;

typedef struct {
    rowmill_text element;
    pivot_part key;
    pivot_part value;
} xml_pivot;

typedef struct {
    xml_document document;
    row_detector *row_detector;
    const row_path *rows;
    context_paths *context; /* NULL without the option. */
    ARRAY_OF(xml_pivot) pivots;
    rowmill_text attribute_prefix;
    bool keeps_namespaces;
    bool names_nest; /* In the head, some element holds one of its own name. */
    arena texts;
} xml_format;

enum { RECENT_FIELDS = 256, RECENT_NAME_SIZE = 24 };

/* A field as it was last found in this parse, in which a URI is known by its address. */
typedef struct {
    const column *parent;
    const char *space;
    uint64_t name[RECENT_NAME_SIZE / 8]; /* As written, padded with zeros. */
    column *field;
    field_role role;
    uint32_t round;
} recent_field;

typedef struct {
    xml_reader reader;
    const xml_format *format;
    context_tracker *context;
    byte_buffer context_state;
    ARRAY_OF(rowmill_text) path;        /* Of the last row, until another element opens. */
    recent_field recent[RECENT_FIELDS]; /* By hash. */
    uint32_t round;                     /* Rises to make them all stale. */
    uint32_t shape_epoch;
} xml_parser;

/* The mark of an element outside rows is its row_state, whose top bit is free to say that its text
 * is wanted as context and it has had no child so far. */
#define MARK_AWAITS_TEXT ROW_STATE_IS_ROW

/* The attributes of the latest start tag, for paths to test. */
attribute_lookup xml_attribute_lookup(xml_tokenizer *tokens);

/* The row_state of the open element at `depth`, where 1 is the root and 0 is above it. */
static inline row_state xml_row_state_at(const xml_format *format, const xml_tokenizer *tokens,
                                         size_t depth)
{
    return depth > 0 ? tokens->open.items[depth - 1].mark & ~MARK_AWAITS_TEXT
                     : row_path_start(format->rows);
}

/* Counts the elements of the head, and chooses the rows. */
ROWMILL_MUST_CHECK rowmill_status xml_survey(xml_format *format, rowmill_opening *opening,
                                             rowmill_error *error);

size_t xml_split(const void *format, rowmill_text bytes, rowmill_text state);

/* Shapes. The readers start at an element's start tag, and return as xml_element_reader does. */

xml_token xml_read_row(xml_reader *reader);
xml_token xml_read_child(xml_parser *parser, column *parent);
xml_token xml_read_unpivoted(xml_parser *parser, column *parent);
xml_token xml_put_source(xml_reader *reader, column *field, xml_place start);
void xml_put_attributes(xml_parser *parser, column *parent, const xml_attribute *attributes,
                        size_t count);

ROWMILL_MUST_CHECK rowmill_status xml_read_pivot_option(xml_format *format,
                                                        const rowmill_options *options,
                                                        rowmill_error *error);

/* NULL if elements of this name are not pivoted. */
const xml_pivot *xml_find_pivot(const xml_format *format, rowmill_text name);
xml_token xml_read_pivoted(xml_parser *parser, column *parent, const xml_pivot *pivot);

#endif
