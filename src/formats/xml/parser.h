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

typedef struct {
    xml_reader reader;
    const xml_format *format;
    context_tracker *context; /* NULL unless the `context` option is given. */
    byte_buffer context_state;
    byte_buffer value_path;      /* Working memory for the path of a value outside the rows. */
    ARRAY_OF(rowmill_text) path; /* The last row's path. Any other start tag clears it. */
    cached_field cached[CACHED_FIELDS]; /* Indexed by a hash of the name and the parent. */
    uint32_t generation;                /* Raising it invalidates every entry of `cached`. */
    uint32_t shape_epoch;               /* The builder's value when `cached` was last checked. */
} xml_parser;

#endif
