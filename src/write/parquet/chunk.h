/* The second step of encoding: from the fragments of one column in a row group to its chunk. */
#ifndef WRITE_PARQUET_CHUNK_H
#define WRITE_PARQUET_CHUNK_H

#include "write/parquet/encoding/bloom_filter.h"
#include "write/parquet/fragment.h"

/* A zeroed struct is empty. */
typedef struct {
    /* These two are freed once they are written. */
    block bytes;
    bloom_filter filter;

    int64_t offset;
    size_t size;
    int64_t filter_offset;
    size_t filter_size;

    ARRAY_OF(page_record) pages; /* The dictionary page, if any, is first. */
    size_t value_count;
    size_t null_count;
    bool exceeds_float64; /* If set, some integer is beyond 2^53. */
    byte_buffer statistics;
    byte_buffer column_index;
} column_chunk;

typedef enum { DICTIONARY_IF_SMALLER, DICTIONARY_ALWAYS, DICTIONARY_NEVER } dictionary_use;

static inline bool chunk_has_dictionary(const column_chunk *chunk)
{
    return chunk->pages.items[0].type == DICTIONARY_PAGE;
}

/* Fills an empty chunk from at least one fragment. False if memory runs out. */
ROWMILL_MUST_CHECK bool chunk_encode(parquet_encoder *encoder, const parquet_options *options,
                                     const parquet_field *column, const fragment_list *fragments,
                                     dictionary_use use, column_chunk *chunk);

/* Leaves the chunk empty. */
void chunk_free(column_chunk *chunk);

#endif
