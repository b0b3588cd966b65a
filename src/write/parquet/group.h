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
    int64_t size;   /* This is compared with `row_group_bytes`. */
    int64_t memory; /* What its fragments hold. */
    /* A thread that encodes takes a column by raising this, and then has the column to itself. */
    atomic_size_t next_column;
    parquet_group *next; /* It links the groups that wait to be taken. */
};

/* NULL if memory runs out. */
parquet_group *group_new(parquet_schema *schema);

/* Takes the fragments of an encoded slice. False if memory runs out. */
ROWMILL_MUST_CHECK bool group_add_slice(parquet_group *group, batch_slice *slice);

/* Whether the group is as large as its options ask. */
bool group_is_full(const parquet_group *group);

/* Turns one column's fragments into its chunk. False if memory runs out. */
ROWMILL_MUST_CHECK bool group_encode_column(parquet_encoder *encoder, parquet_group *group,
                                            size_t index);

/* The bytes of all its chunks. */
int64_t group_compressed_size(const parquet_group *group);

/* Writes those chunks and bloom filters that are not in the file yet, and moves `*offset` on. */
ROWMILL_MUST_CHECK rowmill_status group_write_chunks(parquet_group *group,
                                                     const parquet_output *output, int64_t *offset,
                                                     rowmill_error *error);

/* What the footer says of a written group, packed into a few bytes for each chunk. */
typedef struct {
    parquet_schema *schema; /* It may be older than the writer's. */
    int64_t row_count;
    int64_t middle; /* The offset of its first column, plus half its size. */
    size_t size;
    char *bytes; /* NULL if they are in the output's stash, at `place`. */
    int64_t place;
} packed_group;

/* A zeroed struct is empty. */
typedef struct {
    ARRAY_OF(packed_group) groups;
    size_t memory;
} packed_groups;

/* Packs a written group in place of the one at `index`, which may be the end of the list. */
ROWMILL_MUST_CHECK rowmill_status packed_groups_put(packed_groups *list, size_t index,
                                                    const parquet_group *group,
                                                    const parquet_output *output,
                                                    rowmill_error *error);

/* Unpacks a group, which the caller frees, even if this fails. */
ROWMILL_MUST_CHECK rowmill_status packed_groups_get(const packed_groups *list, size_t index,
                                                    const parquet_output *output,
                                                    parquet_group **group, rowmill_error *error);
void packed_groups_pop(packed_groups *list);
void packed_groups_free(packed_groups *list);

#endif
