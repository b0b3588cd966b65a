#include "write/parquet/encoding/compression.h"

#define ZLIB_CONST
#include <brotli/decode.h>
#include <brotli/encode.h>
#include <inttypes.h>
#include <lz4.h>
#include <lz4hc.h>
#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>

/* zlib takes this for its largest window with a gzip header. */
enum { GZIP_WINDOW = MAX_WBITS + 16, GZIP_MEMORY_LEVEL = 8, GZIP_FRAME_SIZE = 18 };

static const struct {
    const char *name;
    parquet_codec codec;
    int lowest_level, default_level, highest_level;
} CODECS[] = {
    {"snappy", PARQUET_SNAPPY, 0, 0, 0},  {"zstd", PARQUET_ZSTD, -7, 3, 22},
    {"lz4", PARQUET_LZ4, 1, 1, 12},       {"gzip", PARQUET_GZIP, 1, 6, 9},
    {"brotli", PARQUET_BROTLI, 0, 5, 11}, {"none", PARQUET_UNCOMPRESSED, 0, 0, 0},
};

rowmill_status parquet_compression_choose(const char *name, const int64_t *level,
                                          parquet_compression *compression, rowmill_error *error)
{
    size_t i = 0;
    while (name != NULL && strcmp(name, CODECS[i].name) != 0)
        if (++i == COUNT_OF(CODECS))
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                     "compression: Parquet has no \"%s\" (try snappy, zstd, lz4, "
                                     "gzip, brotli or none)",
                                     name);
    int lowest = CODECS[i].lowest_level;
    int highest = CODECS[i].highest_level;
    if (level != NULL && lowest == highest)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "compression_level: \"%s\" has no levels (try zstd)",
                                 CODECS[i].name);
    if (level != NULL && (*level < lowest || *level > highest))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "compression_level: %s has levels %d to %d, not %" PRId64,
                                 CODECS[i].name, lowest, highest, *level);
    compression->codec = CODECS[i].codec;
    compression->level = level != NULL ? (int)*level : CODECS[i].default_level;
    return ROWMILL_OK;
}

static bool compress_snappy(rowmill_text page, byte_buffer *out)
{
    size_t size = snappy_max_compressed_length(page.size);
    if (!buffer_reserve(out, size) ||
        snappy_compress(page.data, page.size, out->data, &size) != SNAPPY_OK)
        return false;
    out->size = size;
    return true;
}

static bool compress_zstd(page_compressor *compressor, int level, rowmill_text page)
{
    byte_buffer *out = &compressor->output;
    if (compressor->zstd == NULL)
        compressor->zstd = ZSTD_createCCtx();
    if (compressor->zstd == NULL || !buffer_reserve(out, ZSTD_compressBound(page.size)))
        return false;
    out->size =
        ZSTD_compressCCtx(compressor->zstd, out->data, out->capacity, page.data, page.size, level);
    return !ZSTD_isError(out->size);
}

static bool compress_lz4(int level, rowmill_text page, byte_buffer *out)
{
    int size = (int)page.size;
    int bound = LZ4_compressBound(size);
    if (!buffer_reserve(out, (size_t)bound))
        return false;
    out->size = (size_t)(level < LZ4HC_CLEVEL_MIN
                             ? LZ4_compress_default(page.data, out->data, size, bound)
                             : LZ4_compress_HC(page.data, out->data, size, bound, level));
    return out->size > 0;
}

static z_stream gzip_stream(rowmill_text in, char *out, size_t capacity)
{
    return (z_stream){.next_in = (const Bytef *)in.data,
                      .avail_in = (uInt)in.size,
                      .next_out = (Bytef *)out,
                      .avail_out = (uInt)capacity};
}

static bool compress_gzip(int level, rowmill_text page, byte_buffer *out)
{
    size_t bound = compressBound(page.size) + GZIP_FRAME_SIZE;
    if (!buffer_reserve(out, bound))
        return false;
    z_stream stream = gzip_stream(page, out->data, bound);
    if (deflateInit2(&stream, level, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    bool is_whole = deflate(&stream, Z_FINISH) == Z_STREAM_END;
    out->size = stream.total_out;
    deflateEnd(&stream);
    return is_whole;
}

static bool compress_brotli(int level, rowmill_text page, byte_buffer *out)
{
    size_t size = BrotliEncoderMaxCompressedSize(page.size);
    if (!buffer_reserve(out, size) ||
        !BrotliEncoderCompress(level, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC, page.size,
                               (const uint8_t *)page.data, &size, (uint8_t *)out->data))
        return false;
    out->size = size;
    return true;
}

bool page_compress(page_compressor *compressor, parquet_compression compression, rowmill_text page,
                   rowmill_text *compressed)
{
    byte_buffer *out = &compressor->output;
    out->size = 0;
    bool ok = false;
    switch (compression.codec) {
    case PARQUET_UNCOMPRESSED:
        *compressed = page;
        return true;
    case PARQUET_SNAPPY:
        ok = compress_snappy(page, out);
        break;
    case PARQUET_GZIP:
        ok = compress_gzip(compression.level, page, out);
        break;
    case PARQUET_BROTLI:
        ok = compress_brotli(compression.level, page, out);
        break;
    case PARQUET_ZSTD:
        ok = compress_zstd(compressor, compression.level, page);
        break;
    case PARQUET_LZ4:
        ok = compress_lz4(compression.level, page, out);
        break;
    }
    *compressed = buffer_text(out);
    return ok;
}

void page_compressor_free(page_compressor *compressor)
{
    ZSTD_freeCCtx(compressor->zstd);
    buffer_free(&compressor->output);
}

static bool decompress_gzip(rowmill_text compressed, char *out, size_t size)
{
    z_stream stream = gzip_stream(compressed, out, size);
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        return false;
    bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.total_out == size;
    inflateEnd(&stream);
    return is_whole;
}

bool page_decompress(parquet_codec codec, rowmill_text compressed, char *out, size_t size)
{
    size_t found = size;
    switch (codec) {
    case PARQUET_UNCOMPRESSED:
        return compressed.size == size && text_take(&compressed, out, size);
    case PARQUET_SNAPPY:
        return snappy_uncompress(compressed.data, compressed.size, out, &found) == SNAPPY_OK &&
               found == size;
    case PARQUET_GZIP:
        return decompress_gzip(compressed, out, size);
    case PARQUET_BROTLI:
        return BrotliDecoderDecompress(compressed.size, (const uint8_t *)compressed.data, &found,
                                       (uint8_t *)out) == BROTLI_DECODER_RESULT_SUCCESS &&
               found == size;
    case PARQUET_ZSTD:
        return ZSTD_decompress(out, size, compressed.data, compressed.size) == size;
    case PARQUET_LZ4:
        return LZ4_decompress_safe(compressed.data, out, (int)compressed.size, (int)size) ==
               (int)size;
    }
    return false;
}
