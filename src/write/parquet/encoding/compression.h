/* The compression of pages, by each codec's own library. */
#ifndef WRITE_PARQUET_ENCODING_COMPRESSION_H
#define WRITE_PARQUET_ENCODING_COMPRESSION_H

#include "base/buffer.h"

/* The numbers are those of CompressionCodec in parquet.thrift. */
typedef enum {
    PARQUET_UNCOMPRESSED = 0,
    PARQUET_SNAPPY = 1,
    PARQUET_GZIP = 2,
    PARQUET_BROTLI = 4,
    PARQUET_ZSTD = 6,
    PARQUET_LZ4 = 7
} parquet_codec;

typedef struct {
    parquet_codec codec;
    int level;
} parquet_compression;

/* Reads the options `compression` and `compression_level`. Either is NULL for its default. */
ROWMILL_MUST_CHECK rowmill_status parquet_compression_choose(const char *name, const int64_t *level,
                                                             parquet_compression *compression,
                                                             rowmill_error *error);

/* What one thread keeps from page to page. A zeroed struct is ready. */
typedef struct {
    struct ZSTD_CCtx_s *zstd;
    byte_buffer output;
} page_compressor;

/* `compressed` lasts until the next call, and no longer than `page`. False if memory runs out. */
ROWMILL_MUST_CHECK bool page_compress(page_compressor *compressor, parquet_compression compression,
                                      rowmill_text page, rowmill_text *compressed);
void page_compressor_free(page_compressor *compressor);

/* False unless the page holds exactly `size` bytes. */
ROWMILL_MUST_CHECK bool page_decompress(parquet_codec codec, rowmill_text compressed, char *out,
                                        size_t size);

#endif
