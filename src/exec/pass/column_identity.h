/* A column's identity is the keys that lead to it in the source, as bytes. It is the same in every
 * builder and schema, whatever the column is named there. It leaves out items and text fields,
 * since an element may be a list or a struct in the table and neither in one part of the input. */
#ifndef EXEC_PASS_COLUMN_IDENTITY_H
#define EXEC_PASS_COLUMN_IDENTITY_H

#include "table/schema/schema.h"

/* These replace the contents of `identity`, and return false if memory runs out. */
ROWMILL_MUST_CHECK bool identify_column(const column *field, byte_buffer *identity);
ROWMILL_MUST_CHECK bool identify_schema_column(const schema_column *field, byte_buffer *identity);

#endif
