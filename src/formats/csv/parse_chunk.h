/* The CSV adapter's `parse` callback, which drives the fast path or the slow path over a chunk. */
#ifndef FORMATS_CSV_PARSE_CHUNK_H
#define FORMATS_CSV_PARSE_CHUNK_H

#include "rowmill/adapter.h"

rowmill_status csv_parse_chunk(void *any_parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                               size_t *consumed);

#endif
