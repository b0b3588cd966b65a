/* Each frame starts with a magic number that says how to decode it. The two formats share their
 * skippable frames, so a file that starts with one may turn out to be either. */
#include "io/codec/frames.h"

#include "base/error.h"

#ifdef ROWMILL_WITH_ZSTD
#include <zstd.h>
#include <zstd_errors.h>
#endif
#ifdef ROWMILL_WITH_LZ4
#include <lz4.h>
#include <lz4frame.h>
#endif

enum { WORD_SIZE = 4, DEFAULT_WINDOW_BYTES = 128 * MIB, LEGACY_BLOCK_BYTES = 8 * MIB };

#define ZSTD_MAGIC 0xFD2FB528U
#define LZ4_MAGIC 0x184D2204U
#define LZ4_LEGACY_MAGIC 0x184C2102U
#define SKIPPABLE_MAGIC 0x184D2A50U /* Its lowest four bits may have any value. */

typedef struct frame_decoder frame_decoder;

/* Decodes a part of the open frame, which may give no bytes yet. */
typedef rowmill_status (*frame_step)(frame_decoder *self, char *out, size_t capacity, size_t *got,
                                     rowmill_error *error);

struct frame_decoder {
    unit_decoder base; /* Its kind is that of the latest frame that was not skippable. */
    frame_step step;
    size_t wanted;            /* How much input the library has asked for next. */
    int64_t max_window_bytes; /* The limit that zstd was given, which is a power of two. */
    size_t left_to_skip;

    /* Each of these is made when a frame first needs it. */
    struct ZSTD_DCtx_s *zstd;
    struct LZ4F_dctx_s *lz4;
    byte_buffer legacy_block;
    rowmill_text legacy_rest; /* The part of that block which has not been given yet. */
};

static uint32_t load_number(const char *bytes)
{
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

/* Gives at least `wanted` bytes of input, or fails. */
static rowmill_status peek_whole(frame_decoder *self, size_t wanted, rowmill_text *input,
                                 rowmill_error *error)
{
    rowmill_status status = byte_stream_peek(self->base.input, wanted, input, error);
    if (status == ROWMILL_OK && input->size < wanted)
        return container_fail_as_truncated(self->base.kind, error);
    return status;
}

#if defined(ROWMILL_WITH_ZSTD) || defined(ROWMILL_WITH_LZ4)

/* Gives no more input than the library has asked for. With more it would decode ahead, or take a
 * shortcut with other checks, so that its errors would depend on how much input was at hand. */
static rowmill_status peek_wanted(frame_decoder *self, rowmill_text *input, rowmill_error *error)
{
    rowmill_status status = peek_whole(self, !self->base.has_output, input, error);
    input->size = self->base.has_output ? 0 : MIN(input->size, self->wanted);
    return status;
}

#endif

static rowmill_status skip_frame(frame_decoder *self, char *out, size_t capacity, size_t *got,
                                 rowmill_error *error)
{
    (void)out;
    (void)capacity;
    (void)got;
    rowmill_text input;
    rowmill_status status = peek_whole(self, 1, &input, error);
    size_t count = MIN(input.size, self->left_to_skip);
    byte_stream_skip(self->base.input, count);
    self->left_to_skip -= count;
    self->base.is_in_unit = self->left_to_skip > 0;
    return status;
}

#ifdef ROWMILL_WITH_ZSTD

static rowmill_status fail_in_zstd(const frame_decoder *self, size_t code, rowmill_error *error)
{
    if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation)
        return error_out_of_memory(error);
    if (ZSTD_getErrorCode(code) == ZSTD_error_frameParameter_windowTooLarge)
        return rowmill_error_set(error, ROWMILL_LIMIT_ERROR,
                                 "the zstd data needs a window of more than %lld bytes of memory "
                                 "(raise max_window_size, to 2GiB for zstd --long=31, or unpack it "
                                 "with zstd -d --long=31)",
                                 (long long)self->max_window_bytes);
    if (ZSTD_getErrorCode(code) == ZSTD_error_dictionary_wrong)
        return rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                                 "the zstd data was compressed with a dictionary (unpack it with "
                                 "zstd -d -D DICTIONARY)");
    return container_fail_as_corrupt(CONTAINER_ZSTD, ZSTD_getErrorName(code), error);
}

static rowmill_status decode_zstd(frame_decoder *self, char *out, size_t capacity, size_t *got,
                                  rowmill_error *error)
{
    rowmill_text input;
    rowmill_status status = peek_wanted(self, &input, error);
    if (status != ROWMILL_OK)
        return status;
    ZSTD_inBuffer from = {input.data, input.size, 0};
    ZSTD_outBuffer to = {out, capacity, 0};
    size_t result = ZSTD_decompressStream(self->zstd, &to, &from);
    if (ZSTD_isError(result))
        return fail_in_zstd(self, result, error);
    byte_stream_skip(self->base.input, from.pos);
    *got = to.pos;
    self->wanted = result;
    self->base.is_in_unit = result != 0;
    return ROWMILL_OK;
}

static rowmill_status begin_zstd(frame_decoder *self, rowmill_error *error)
{
    self->step = decode_zstd;
    if (self->zstd != NULL) {
        ZSTD_DCtx_reset(self->zstd, ZSTD_reset_session_only);
        return ROWMILL_OK;
    }
    self->zstd = ZSTD_createDCtx();
    if (self->zstd == NULL)
        return error_out_of_memory(error);
    ZSTD_bounds bounds = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax);
    int64_t limit =
        self->base.max_window_bytes > 0 ? self->base.max_window_bytes : DEFAULT_WINDOW_BYTES;
    int bits = bounds.lowerBound;
    while (bits < bounds.upperBound && (int64_t)2 << bits <= limit)
        bits++;
    self->max_window_bytes = (int64_t)1 << bits;
    ZSTD_DCtx_setParameter(self->zstd, ZSTD_d_windowLogMax, bits);
    return ROWMILL_OK;
}

#else

static rowmill_status begin_zstd(frame_decoder *self, rowmill_error *error)
{
    return container_fail_as_unsupported(self->base.kind, "libzstd-dev", error);
}

#endif

#ifdef ROWMILL_WITH_LZ4

static rowmill_status decode_lz4(frame_decoder *self, char *out, size_t capacity, size_t *got,
                                 rowmill_error *error)
{
    rowmill_text input;
    rowmill_status status = peek_wanted(self, &input, error);
    if (status != ROWMILL_OK)
        return status;
    size_t result = LZ4F_decompress(self->lz4, out, &capacity, input.data, &input.size, NULL);
    if (LZ4F_isError(result))
        return strstr(LZ4F_getErrorName(result), "allocation") != NULL
                   ? error_out_of_memory(error)
                   : container_fail_as_corrupt(CONTAINER_LZ4, LZ4F_getErrorName(result), error);
    byte_stream_skip(self->base.input, input.size);
    *got = capacity;
    self->wanted = result;
    self->base.is_in_unit = result != 0;
    return ROWMILL_OK;
}

/* The frame that `lz4 -l` writes is a series of blocks, each after its size. It has no end mark:
 * it ends with the file, or at a number that cannot be a size. */
static rowmill_status read_legacy_block(frame_decoder *self, rowmill_error *error)
{
    rowmill_text input;
    rowmill_status status = byte_stream_peek(self->base.input, WORD_SIZE, &input, error);
    if (status != ROWMILL_OK)
        return status;
    size_t size = input.size >= WORD_SIZE ? load_number(input.data) : 0;
    if (size == 0 || size > LZ4_COMPRESSBOUND(LEGACY_BLOCK_BYTES)) {
        self->base.is_in_unit = false;
        return ROWMILL_OK;
    }
    status = peek_whole(self, WORD_SIZE + size, &input, error);
    if (status != ROWMILL_OK)
        return status;
    if (!buffer_reserve(&self->legacy_block, LEGACY_BLOCK_BYTES))
        return error_out_of_memory(error);
    char *block = self->legacy_block.data;
    int count = LZ4_decompress_safe(input.data + WORD_SIZE, block, (int)size, LEGACY_BLOCK_BYTES);
    if (count < 0)
        return container_fail_as_corrupt(CONTAINER_LZ4, "it cannot be decoded", error);
    byte_stream_skip(self->base.input, WORD_SIZE + size);
    self->legacy_rest = (rowmill_text){block, (size_t)count};
    return ROWMILL_OK;
}

static rowmill_status decode_legacy_lz4(frame_decoder *self, char *out, size_t capacity,
                                        size_t *got, rowmill_error *error)
{
    if (self->legacy_rest.size == 0)
        return read_legacy_block(self, error);
    *got = MIN(capacity, self->legacy_rest.size);
    text_take(&self->legacy_rest, out, *got);
    return ROWMILL_OK;
}

static rowmill_status begin_lz4(frame_decoder *self, uint32_t magic, rowmill_error *error)
{
    if (magic == LZ4_LEGACY_MAGIC) {
        byte_stream_skip(self->base.input, WORD_SIZE);
        self->legacy_rest.size = 0;
        self->step = decode_legacy_lz4;
        return ROWMILL_OK;
    }
    if (self->lz4 == NULL &&
        LZ4F_isError(LZ4F_createDecompressionContext(&self->lz4, LZ4F_VERSION)))
        return error_out_of_memory(error);
    LZ4F_resetDecompressionContext(self->lz4);
    self->step = decode_lz4;
    return ROWMILL_OK;
}

#else

static rowmill_status begin_lz4(frame_decoder *self, uint32_t magic, rowmill_error *error)
{
    (void)magic;
    return container_fail_as_unsupported(self->base.kind, "liblz4-dev", error);
}

#endif

static bool is_skippable(uint32_t magic)
{
    return (magic & ~0xFU) == SKIPPABLE_MAGIC;
}

/* Sets `magic` to the next number, or to 0 if the input is too short for one. */
static rowmill_status peek_magic(unit_decoder *base, uint32_t *magic, rowmill_error *error)
{
    rowmill_text input;
    rowmill_status status = byte_stream_peek(base->input, WORD_SIZE, &input, error);
    *magic = input.size >= WORD_SIZE ? load_number(input.data) : 0;
    if (status == ROWMILL_OK && input.size < WORD_SIZE && base->input->position == 0)
        return container_fail_as_truncated(base->kind, error);
    return status;
}

static rowmill_status seek_frame(unit_decoder *base, bool *has_unit, rowmill_error *error)
{
    uint32_t magic;
    rowmill_status status = peek_magic(base, &magic, error);
    if (status != ROWMILL_OK)
        return status;
    *has_unit = magic == ZSTD_MAGIC || magic == LZ4_MAGIC || magic == LZ4_LEGACY_MAGIC ||
                is_skippable(magic);
    return *has_unit ? ROWMILL_OK : container_check_end(base->kind, base->input, error);
}

static rowmill_status begin_frame(unit_decoder *base, rowmill_error *error)
{
    frame_decoder *self = (frame_decoder *)base;
    uint32_t magic;
    rowmill_status status = peek_magic(base, &magic, error);
    if (status != ROWMILL_OK)
        return status;
    self->wanted = 1;
    if (magic == ZSTD_MAGIC) {
        base->kind = CONTAINER_ZSTD;
        return begin_zstd(self, error);
    }
    if (magic == LZ4_MAGIC || magic == LZ4_LEGACY_MAGIC) {
        base->kind = CONTAINER_LZ4;
        return begin_lz4(self, magic, error);
    }
    if (!is_skippable(magic))
        return container_fail_as_trailing_bytes(base->kind, error);
    rowmill_text input;
    status = peek_whole(self, 2 * (size_t)WORD_SIZE, &input, error);
    if (status != ROWMILL_OK)
        return status;
    self->left_to_skip = 2 * (size_t)WORD_SIZE + load_number(input.data + WORD_SIZE);
    self->step = skip_frame;
    return ROWMILL_OK;
}

static rowmill_status decode_frame(unit_decoder *base, char *out, size_t capacity, size_t *got,
                                   rowmill_error *error)
{
    frame_decoder *self = (frame_decoder *)base;
    return self->step(self, out, capacity, got, error);
}

static void close_frames(unit_decoder *base)
{
    frame_decoder *self = (frame_decoder *)base;
#ifdef ROWMILL_WITH_ZSTD
    ZSTD_freeDCtx(self->zstd);
#endif
#ifdef ROWMILL_WITH_LZ4
    LZ4F_freeDecompressionContext(self->lz4);
#endif
    buffer_free(&self->legacy_block);
}

static size_t guess_frame(const unit_decoder *base, rowmill_text bytes)
{
    uint32_t magic = base->kind == CONTAINER_ZSTD ? ZSTD_MAGIC : LZ4_MAGIC;
    const char *found = memmem(bytes.data, bytes.size, &magic, sizeof magic);
    return found != NULL ? (size_t)(found - bytes.data) : bytes.size;
}

const unit_codec FRAMES_CODEC = {.decoder_size = sizeof(frame_decoder),
                                 .seek = seek_frame,
                                 .begin = begin_frame,
                                 .step = decode_frame,
                                 .close = close_frames,
                                 .guess_start = guess_frame,
                                 .min_threads = 3};
