/* The callbacks that parse the sheets of a workbook. */
#ifndef FORMATS_XLSX_PARSER_H
#define FORMATS_XLSX_PARSER_H

#include "rowmill/adapter.h"

rowmill_status xlsx_new_parser(const void *format, rowmill_sink *sink, void **parser);
void xlsx_free_parser(void *parser);
rowmill_status xlsx_parse(void *parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                          size_t *consumed);

#endif
