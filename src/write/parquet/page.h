/* Assembling and compressing pages. Data pages have the first version's header, which every reader
 * knows, whatever their encoding. Each function returns false if memory runs out. */
#ifndef WRITE_PARQUET_PAGE_H
#define WRITE_PARQUET_PAGE_H

#include "write/parquet/encoder.h"
#include "write/parquet/encoding/encode.h"

/* A page's sizes have 31 bits, and must have room for a codec that makes it larger. */
enum { MAX_PAGE_SIZE = 1700 << 20 };

/* The numbers are those of PageType in parquet.thrift. */
typedef enum { DATA_PAGE = 0, DICTIONARY_PAGE = 2 } page_type;

/* What the footer, and reading back, need to know of a page. */
typedef struct {
    uint8_t type;     /* page_type */
    uint8_t encoding; /* page_encoding */
    uint16_t header_size;
    uint32_t compressed_size;
    uint32_t uncompressed_size;
    uint32_t row_count;
    uint32_t value_count;
    uint32_t null_count;
} page_record;

static inline size_t page_size(const page_record *page)
{
    return (size_t)page->header_size + page->compressed_size;
}

/* Starts the encoder's body with the levels that the encoder holds. */
ROWMILL_MUST_CHECK bool page_begin(parquet_encoder *encoder);

/* These add to the body, and set the page's encoding. */
ROWMILL_MUST_CHECK bool page_put_values(parquet_encoder *encoder, const parquet_options *options,
                                        const parquet_field *column, value_list values,
                                        page_record *page);
ROWMILL_MUST_CHECK bool page_put_ids(parquet_encoder *encoder, const parquet_options *options,
                                     const uint32_t *ids, size_t count, page_record *page);

/* Compresses the body, appends it with a header to the encoder's pages, and sets the sizes. */
ROWMILL_MUST_CHECK bool page_end(parquet_encoder *encoder, const parquet_options *options,
                                 page_record *page);

/* These measure what a sample takes when compressed: the values, in their best encoding. */
ROWMILL_MUST_CHECK bool page_try_values(parquet_encoder *encoder, const parquet_options *options,
                                        const parquet_field *column, value_list values,
                                        page_encoding *best, size_t *size);
ROWMILL_MUST_CHECK bool page_try_ids(parquet_encoder *encoder, const parquet_options *options,
                                     const uint32_t *ids, size_t count, size_t *size);

/* The first values, as many as it takes to judge an encoding. */
value_list page_sample(value_list values);

#endif
