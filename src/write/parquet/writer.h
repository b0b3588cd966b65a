/* The state of a file that is being written. */
#ifndef WRITE_PARQUET_WRITER_H
#define WRITE_PARQUET_WRITER_H

#include "write/parquet/group.h"

/* What the written chunks of a column mean for those to come. */
typedef struct {
    bool has_values;
    dictionary_use use;
} column_history;

struct parquet_writer {
    parquet_schema *schema;
    parquet_output output;
    int64_t offset; /* The number of bytes written. */
    parquet_group *open_group;
    parquet_group *first_full, *last_full;
    size_t taken_count; /* The number of groups taken and not yet written. */
    packed_groups written;
    column_history *history; /* One for each column. */
    size_t old_column_count; /* Of all the older schemas that written groups still have. */
};

#endif
