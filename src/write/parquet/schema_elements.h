/* The schema as the footer spells it, following LogicalTypes.md of parquet-format. */
#ifndef WRITE_PARQUET_SCHEMA_ELEMENTS_H
#define WRITE_PARQUET_SCHEMA_ELEMENTS_H

#include "write/parquet/encoding/thrift.h"
#include "write/parquet/schema.h"

/* Each writes a list as the field `id`: of SchemaElement, or of the names that lead to a column. */
void schema_elements_write(thrift_writer *thrift, int id, const parquet_schema *schema);
void schema_elements_write_path(thrift_writer *thrift, int id, const parquet_field *column);

#endif
