/* The regex adapter's callbacks that find records. */
#ifndef FORMATS_REGEX_PARSER_H
#define FORMATS_REGEX_PARSER_H

#include "rowmill/adapter.h"

size_t regex_split(const void *any_format, rowmill_text bytes, rowmill_text state);
rowmill_status regex_new_parser(const void *any_format, rowmill_sink *sink, void **out);
void regex_free_parser(void *any_parser);
rowmill_status regex_parse(void *any_parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                           size_t *consumed);

#endif
