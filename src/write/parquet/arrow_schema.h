/* The value of the key ARROW:schema, from which Arrow's readers learn what Parquet's types do not
 * say: time zones, dictionaries and large offsets. It is an IPC message in base64. */
#ifndef WRITE_PARQUET_ARROW_SCHEMA_H
#define WRITE_PARQUET_ARROW_SCHEMA_H

#include "write/parquet/schema.h"

typedef struct {
    rowmill_text key;
    rowmill_text value;
} key_value;

/* The entries are the schema's metadata. False if memory runs out. */
ROWMILL_MUST_CHECK bool arrow_schema_write(const parquet_schema *schema, const key_value *entries,
                                           size_t count, byte_buffer *out);

#endif
