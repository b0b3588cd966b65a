/* The end of a file: the page indexes, the metadata, its size and the magic. */
#ifndef WRITE_PARQUET_FOOTER_H
#define WRITE_PARQUET_FOOTER_H

#include "write/parquet/group.h"

#define PARQUET_MAGIC "PAR1"

/* Fills the empty `out` with the bytes that belong at `offset`. */
ROWMILL_MUST_CHECK rowmill_status footer_write(const parquet_schema *schema,
                                               parquet_group *const *groups, size_t group_count,
                                               int64_t offset, byte_buffer *out,
                                               rowmill_error *error);

#endif
