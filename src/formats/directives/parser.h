/* Parsing the lines of W3C and Zeek logs. */
#ifndef FORMATS_DIRECTIVES_PARSER_H
#define FORMATS_DIRECTIVES_PARSER_H

#include "adapter/row_detection/row_tables.h"
#include "formats/directives/layout.h"
#include "rowmill/adapter.h"

/* Directives that do not say how to read the lines count in `left_out` under this path. */
#define UNUSED_DIRECTIVE_PATH TEXT("comment")

/* All workers share the format, which does not change after `open`. */
typedef struct {
    log_dialect dialect;
    byte_buffer first_layout; /* What the lines above the first record say, as a saved layout. */
    row_tables tables;
} directive_format;

rowmill_status directives_new_parser(const void *any_format, rowmill_sink *sink, void **out);
void directives_free_parser(void *any_parser);
rowmill_status directives_parse(void *any_parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                                size_t *consumed);

#endif
