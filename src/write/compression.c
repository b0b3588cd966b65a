#include "write/compression.h"

#define ZLIB_CONST
#include <inttypes.h>
#include <zlib.h>

/* Each codec has a function like this, which fills compressor->output. */
typedef bool compress_function(compressor_state *compressor, int level, rowmill_text bytes);
typedef bool decompress_function(rowmill_text compressed, char *out, size_t size);

/* zlib takes this for its largest window with a gzip header. */
enum { GZIP_WINDOW = MAX_WBITS + 16, GZIP_MEMORY_LEVEL = 8, GZIP_FRAME_SIZE = 18 };

static z_stream gzip_stream(rowmill_text in, char *out, size_t capacity)
{
    return (z_stream){.next_in = (const Bytef *)in.data,
                      .avail_in = (uInt)in.size,
                      .next_out = (Bytef *)out,
                      .avail_out = (uInt)capacity};
}

static bool compress_gzip(compressor_state *compressor, int level, rowmill_text bytes)
{
    byte_buffer *out = &compressor->output;
    size_t bound = compressBound(bytes.size) + GZIP_FRAME_SIZE;
    if (!buffer_reserve(out, bound))
        return false;
    z_stream stream = gzip_stream(bytes, out->data, bound);
    if (deflateInit2(&stream, level, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    bool is_whole = deflate(&stream, Z_FINISH) == Z_STREAM_END;
    out->size = stream.total_out;
    deflateEnd(&stream);
    return is_whole;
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

#ifdef ROWMILL_WITH_SNAPPY
#include <snappy-c.h>

static bool compress_snappy(compressor_state *compressor, int level, rowmill_text bytes)
{
    (void)level;
    byte_buffer *out = &compressor->output;
    size_t size = snappy_max_compressed_length(bytes.size);
    if (!buffer_reserve(out, size) ||
        snappy_compress(bytes.data, bytes.size, out->data, &size) != SNAPPY_OK)
        return false;
    out->size = size;
    return true;
}

static bool decompress_snappy(rowmill_text compressed, char *out, size_t size)
{
    size_t found = size;
    return snappy_uncompress(compressed.data, compressed.size, out, &found) == SNAPPY_OK &&
           found == size;
}
#endif

#ifdef ROWMILL_WITH_ZSTD
#include <zstd.h>

static bool prepare_zstd(compressor_state *compressor, size_t size)
{
    if (compressor->zstd == NULL)
        compressor->zstd = ZSTD_createCCtx();
    return compressor->zstd != NULL &&
           buffer_reserve(&compressor->output, ZSTD_compressBound(size));
}

static bool compress_zstd(compressor_state *compressor, int level, rowmill_text bytes)
{
    byte_buffer *out = &compressor->output;
    if (!prepare_zstd(compressor, bytes.size))
        return false;
    out->size = ZSTD_compressCCtx(compressor->zstd, out->data, out->capacity, bytes.data,
                                  bytes.size, level);
    return !ZSTD_isError(out->size);
}

static bool compress_zstd_frame(compressor_state *compressor, int level, rowmill_text bytes)
{
    byte_buffer *out = &compressor->output;
    if (!prepare_zstd(compressor, bytes.size) ||
        ZSTD_isError(ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_compressionLevel, level)) ||
        ZSTD_isError(ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_checksumFlag, 1)))
        return false;
    out->size = ZSTD_compress2(compressor->zstd, out->data, out->capacity, bytes.data, bytes.size);
    return !ZSTD_isError(out->size);
}

static bool decompress_zstd(rowmill_text compressed, char *out, size_t size)
{
    return ZSTD_decompress(out, size, compressed.data, compressed.size) == size;
}
#endif

#ifdef ROWMILL_WITH_LZ4
#include <lz4frame.h>
#include <lz4hc.h>

static bool compress_lz4_block(compressor_state *compressor, int level, rowmill_text bytes)
{
    byte_buffer *out = &compressor->output;
    int size = (int)bytes.size;
    int bound = LZ4_compressBound(size);
    if (!buffer_reserve(out, (size_t)bound))
        return false;
    out->size = (size_t)(level < LZ4HC_CLEVEL_MIN
                             ? LZ4_compress_default(bytes.data, out->data, size, bound)
                             : LZ4_compress_HC(bytes.data, out->data, size, bound, level));
    return out->size > 0;
}

static bool compress_lz4_frame(compressor_state *compressor, int level, rowmill_text bytes)
{
    byte_buffer *out = &compressor->output;
    LZ4F_preferences_t preferences = {
        .frameInfo = {.blockSizeID = LZ4F_max4MB,
                      .blockMode = LZ4F_blockIndependent,
                      .contentChecksumFlag = LZ4F_contentChecksumEnabled},
        .compressionLevel = level};
    if (!buffer_reserve(out, LZ4F_compressFrameBound(bytes.size, &preferences)))
        return false;
    out->size = LZ4F_compressFrame(out->data, out->capacity, bytes.data, bytes.size, &preferences);
    return !LZ4F_isError(out->size);
}

static bool decompress_lz4_block(rowmill_text compressed, char *out, size_t size)
{
    return LZ4_decompress_safe(compressed.data, out, (int)compressed.size, (int)size) == (int)size;
}
#endif

#ifdef ROWMILL_WITH_BROTLI
#include <brotli/decode.h>
#include <brotli/encode.h>

static bool compress_brotli(compressor_state *compressor, int level, rowmill_text bytes)
{
    byte_buffer *out = &compressor->output;
    size_t size = BrotliEncoderMaxCompressedSize(bytes.size);
    if (!buffer_reserve(out, size) ||
        !BrotliEncoderCompress(level, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC, bytes.size,
                               (const uint8_t *)bytes.data, &size, (uint8_t *)out->data))
        return false;
    out->size = size;
    return true;
}

static bool decompress_brotli(rowmill_text compressed, char *out, size_t size)
{
    size_t found = size;
    return BrotliDecoderDecompress(compressed.size, (const uint8_t *)compressed.data, &found,
                                   (uint8_t *)out) == BROTLI_DECODER_RESULT_SUCCESS &&
           found == size;
}
#endif

#ifdef ROWMILL_WITH_BZIP2
#include <bzlib.h>

static bool compress_bzip2(compressor_state *compressor, int level, rowmill_text bytes)
{
    byte_buffer *out = &compressor->output;
    /* libbz2's manual gives this bound. */
    unsigned size = (unsigned)(bytes.size + bytes.size / 100 + 601);
    if (!buffer_reserve(out, size) ||
        BZ2_bzBuffToBuffCompress(out->data, &size, (char *)bytes.data, (unsigned)bytes.size, level,
                                 0, 0) != BZ_OK)
        return false;
    out->size = size;
    return true;
}
#endif

/* A codec whose library this build lacks has no entry. */
static const struct {
    compress_function *compress;
    decompress_function *decompress;
} FUNCTIONS[CODEC_BZIP2 + 1] = {
    [CODEC_GZIP] = {compress_gzip, decompress_gzip},
#ifdef ROWMILL_WITH_SNAPPY
    [CODEC_SNAPPY] = {compress_snappy, decompress_snappy},
#endif
#ifdef ROWMILL_WITH_ZSTD
    [CODEC_ZSTD] = {compress_zstd, decompress_zstd},
    [CODEC_ZSTD_FRAME] = {compress_zstd_frame, NULL},
#endif
#ifdef ROWMILL_WITH_LZ4
    [CODEC_LZ4_BLOCK] = {compress_lz4_block, decompress_lz4_block},
    [CODEC_LZ4_FRAME] = {compress_lz4_frame, NULL},
#endif
#ifdef ROWMILL_WITH_BROTLI
    [CODEC_BROTLI] = {compress_brotli, decompress_brotli},
#endif
#ifdef ROWMILL_WITH_BZIP2
    [CODEC_BZIP2] = {compress_bzip2, NULL},
#endif
};

typedef struct {
    compression_use use;
    codec_id codec;
    const char *name;
    const char *package;
    int lowest_level, default_level, highest_level;
} codec_spec;

/* The first codec of each use is its default. */
static const codec_spec CODECS[] = {
    {COMPRESSES_PAGES, CODEC_SNAPPY, "snappy", "libsnappy-dev", 0, 0, 0},
    {COMPRESSES_PAGES, CODEC_ZSTD, "zstd", "libzstd-dev", -7, 3, 22},
    {COMPRESSES_PAGES, CODEC_LZ4_BLOCK, "lz4", "liblz4-dev", 1, 1, 12},
    {COMPRESSES_PAGES, CODEC_GZIP, "gzip", "", 1, 6, 9},
    {COMPRESSES_PAGES, CODEC_BROTLI, "brotli", "libbrotli-dev", 0, 5, 11},
    {COMPRESSES_PAGES, CODEC_NONE, "none", "", 0, 0, 0},
    {COMPRESSES_TEXT, CODEC_NONE, "none", "", 0, 0, 0},
    {COMPRESSES_TEXT, CODEC_GZIP, "gzip", "", 1, 6, 9},
    {COMPRESSES_TEXT, CODEC_ZSTD_FRAME, "zstd", "libzstd-dev", -7, 3, 22},
    {COMPRESSES_TEXT, CODEC_LZ4_FRAME, "lz4", "liblz4-dev", 1, 1, 12},
    {COMPRESSES_TEXT, CODEC_BZIP2, "bz2", "libbz2-dev", 1, 9, 9},
};

static const codec_spec *find_codec(compression_use use, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(CODECS); i++)
        if (CODECS[i].use == use &&
            (name == NULL || text_equals_ignoring_case(text_of(name), text_of(CODECS[i].name))))
            return &CODECS[i];
    return NULL;
}

rowmill_status compression_choose(compression_use use, const char *name, const int64_t *level,
                                  compression_choice *compression, rowmill_error *error)
{
    const codec_spec *spec = find_codec(use, name);
    if (spec == NULL)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "compression: %s, not \"%.200s\"",
                                 use == COMPRESSES_PAGES
                                     ? "Parquet takes snappy, zstd, lz4, gzip, brotli or none"
                                     : "text takes gzip, zstd, lz4, bz2 or none",
                                 name);
    if (spec->codec != CODEC_NONE && FUNCTIONS[spec->codec].compress == NULL)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "compression: this build of rowmill has no %s (install %s and "
                                 "build it again, or try gzip)",
                                 spec->name, spec->package);
    if (level != NULL && spec->lowest_level == spec->highest_level)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "compression_level: \"%s\" has no levels (try zstd)", spec->name);
    if (level != NULL && (*level < spec->lowest_level || *level > spec->highest_level))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "compression_level: %s has levels %d to %d, not %" PRId64,
                                 spec->name, spec->lowest_level, spec->highest_level, *level);
    *compression =
        (compression_choice){spec->codec, level != NULL ? (int)*level : spec->default_level};
    return ROWMILL_OK;
}

bool compressor_run(compressor_state *compressor, compression_choice compression,
                    rowmill_text bytes, rowmill_text *compressed)
{
    if (compression.codec == CODEC_NONE) {
        *compressed = bytes;
        return true;
    }
    compressor->output.size = 0;
    bool ok = FUNCTIONS[compression.codec].compress(compressor, compression.level, bytes);
    *compressed = buffer_text(&compressor->output);
    return ok;
}

void compressor_free(compressor_state *compressor)
{
#ifdef ROWMILL_WITH_ZSTD
    ZSTD_freeCCtx(compressor->zstd);
#endif
    buffer_free(&compressor->output);
}

bool page_decompress(codec_id codec, rowmill_text compressed, char *out, size_t size)
{
    if (codec == CODEC_NONE)
        return compressed.size == size && text_take(&compressed, out, size);
    return FUNCTIONS[codec].decompress(compressed, out, size);
}
