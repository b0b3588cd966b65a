/* The value of the key ARROW:schema, from which Arrow's readers learn what Parquet's types do not
 * say: time zones, dictionaries and large offsets. It is an IPC message in base64. */
#ifndef WRITE_PARQUET_ARROW_SCHEMA_H
#define WRITE_PARQUET_ARROW_SCHEMA_H

#include "write/parquet/schema.h"

/* `pandas` is that key's metadata, or empty. False if memory runs out. */
ROWMILL_MUST_CHECK bool arrow_schema_write(const parquet_schema *schema, rowmill_text pandas,
                                           byte_buffer *out);

#endif
