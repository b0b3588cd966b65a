/* Moving the rows so far to a wider schema. */
#ifndef WRITE_PARQUET_SCHEMA_CHANGE_H
#define WRITE_PARQUET_SCHEMA_CHANGE_H

#include "write/parquet/writer.h"

/* This is parquet_writer_change_schema, for a writer that has no full group. Written groups that
 * only lack columns may keep their schema, so that many changes do not each go through all. */
ROWMILL_MUST_CHECK rowmill_status writer_change_schema(parquet_writer *writer,
                                                       parquet_encoder *encoder,
                                                       parquet_schema *schema,
                                                       rowmill_error *error);

/* Moves those groups to the writer's schema. */
ROWMILL_MUST_CHECK rowmill_status writer_update_groups(parquet_writer *writer,
                                                       parquet_encoder *encoder,
                                                       rowmill_error *error);

#endif
