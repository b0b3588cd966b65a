/* The split-block bloom filter of BloomFilter.md in parquet-format. */
#ifndef WRITE_PARQUET_ENCODING_BLOOM_FILTER_H
#define WRITE_PARQUET_ENCODING_BLOOM_FILTER_H

#include "write/parquet/encoding/values.h"

#ifdef ROWMILL_WITH_XXHASH
#define HAS_BLOOM_FILTERS true
#else
#define HAS_BLOOM_FILTERS false
#endif

/* A zeroed struct is no filter. */
typedef struct {
    byte_buffer bytes; /* The header and then the blocks, as the file has them. */
    size_t block_count;
} bloom_filter;

/* Sizes the filter for at most 1% false positives. False if memory runs out. */
ROWMILL_MUST_CHECK bool bloom_filter_start(bloom_filter *filter, size_t distinct_count);

void bloom_filter_add(bloom_filter *filter, value_list values);

#endif
