/* The JSON adapter's `new_parser`, `free_parser` and `parse` callbacks. Each worker has a parser of
 * its own. */
#ifndef FORMATS_JSON_PARSER_H
#define FORMATS_JSON_PARSER_H

#include "rowmill/adapter.h"

rowmill_status json_new_parser(const void *format, rowmill_sink *sink, void **parser);
void json_free_parser(void *parser);
rowmill_status json_parse(void *parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                          size_t *consumed);

#endif
