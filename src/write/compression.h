/* Compressing Parquet's pages and pieces of text, by each codec's own library. */
#ifndef WRITE_COMPRESSION_H
#define WRITE_COMPRESSION_H

#include "base/buffer.h"

typedef enum {
    /* These numbers are those of CompressionCodec in parquet.thrift. */
    CODEC_NONE = 0,
    CODEC_SNAPPY = 1,
    CODEC_GZIP = 2,
    CODEC_BROTLI = 4,
    CODEC_ZSTD = 6,
    CODEC_LZ4_BLOCK = 7,

    /* These are for text alone. The frames have checksums, as those of the codecs' commands do. */
    CODEC_ZSTD_FRAME,
    CODEC_LZ4_FRAME,
    CODEC_BZIP2
} codec_id;

typedef struct {
    codec_id codec;
    int level;
} compression_choice;

/* Pieces of text are compressed one by one, so their codecs are those whose outputs can be joined
 * into one file. */
typedef enum { COMPRESSES_PAGES, COMPRESSES_TEXT } compression_use;

/* Reads the options `compression` and `compression_level`. Either is NULL for its default. */
ROWMILL_MUST_CHECK rowmill_status compression_choose(compression_use use, const char *name,
                                                     const int64_t *level,
                                                     compression_choice *compression,
                                                     rowmill_error *error);

/* What one thread keeps from call to call. A zeroed struct is ready. */
typedef struct {
    struct ZSTD_CCtx_s *zstd;
    byte_buffer output;
} compressor_state;

/* `compressed` lasts until the next call, and no longer than `bytes`, which must be under 2 GiB.
 * Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool compressor_run(compressor_state *compressor, compression_choice compression,
                                       rowmill_text bytes, rowmill_text *compressed);
void compressor_free(compressor_state *compressor);

/* Returns false unless the Parquet page holds exactly `size` bytes. */
ROWMILL_MUST_CHECK bool page_decompress(codec_id codec, rowmill_text compressed, char *out,
                                        size_t size);

#endif
