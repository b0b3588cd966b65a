/* The end of a file: the page indexes, the metadata, its size and the magic. */
#ifndef WRITE_PARQUET_FOOTER_H
#define WRITE_PARQUET_FOOTER_H

#include "write/parquet/group.h"

#define PARQUET_MAGIC "PAR1"

/* Writes it a group at a time, or only measures it if output->write is NULL. It starts at
 * `*offset`, which is moved to its end. Every group must have this schema. */
ROWMILL_MUST_CHECK rowmill_status footer_write(const parquet_schema *schema,
                                               const packed_groups *groups,
                                               const parquet_output *output, int64_t *offset,
                                               rowmill_error *error);

#endif
