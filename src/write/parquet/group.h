/* A row group: first its fragments, then its chunks, and at last what the footer says of those. */
#ifndef WRITE_PARQUET_GROUP_H
#define WRITE_PARQUET_GROUP_H

#include "write/parquet/batch.h"
#include "write/parquet/chunk.h"

typedef struct {
    fragment_list fragments;
    dictionary_use use;
    column_chunk chunk;
} group_column;

struct parquet_group {
    parquet_schema *schema;
    group_column *columns;
    int64_t row_count;
    int64_t size; /* This is compared with `row_group_bytes`. */
    /* A thread that encodes takes a column by raising this, and then has the column to itself. */
    atomic_size_t next_column;
    parquet_group *next; /* It links the groups that wait to be taken. */
};

/* NULL if memory runs out. */
parquet_group *group_new(parquet_schema *schema);

/* Takes the fragments of an encoded slice. False if memory runs out. */
ROWMILL_MUST_CHECK bool group_add_slice(parquet_group *group, batch_slice *slice);

/* Turns one column's fragments into its chunk. False if memory runs out. */
ROWMILL_MUST_CHECK bool group_encode_column(parquet_encoder *encoder, parquet_group *group,
                                            size_t index);

/* The bytes of all its chunks. */
int64_t group_compressed_size(const parquet_group *group);

#endif
