/* The state of a file that is being written. */
#ifndef WRITE_PARQUET_WRITER_H
#define WRITE_PARQUET_WRITER_H

#include "write/parquet/group.h"

struct parquet_writer {
    parquet_schema *schema;
    parquet_output output;
    int64_t offset; /* The number of bytes written. */
    parquet_group *open_group;
    parquet_group *first_full, *last_full;
    size_t taken_count; /* The number of groups taken and not yet written. */
    ARRAY_OF(parquet_group *) written_groups;
};

/* Writes those chunks and bloom filters of the group that are not in the file yet. */
ROWMILL_MUST_CHECK rowmill_status writer_write_chunks(parquet_writer *writer, parquet_group *group,
                                                      rowmill_error *error);

#endif
