/* Each frame starts with a magic number that says how to decode it. The two formats share their
 * skippable frames, so a file that starts with one may turn out to be either. */
#include "io/codec/frames.h"

#include <stdlib.h>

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

typedef struct frame_stream frame_stream;

/* Decodes a part of the open frame, which may give no bytes yet. */
typedef rowmill_status (*frame_step)(frame_stream *self, char *out, size_t capacity, size_t *got,
                                     rowmill_error *error);

struct frame_stream {
    byte_stream base;
    container_kind kind; /* Of the latest frame that was not skippable. */
    int64_t max_window_bytes;
    frame_step step; /* NULL between frames. */
    bool has_output; /* The last step filled its output, so the next may need no new input. */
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
static rowmill_status peek_whole(frame_stream *self, size_t wanted, rowmill_text *input,
                                 rowmill_error *error)
{
    rowmill_status status = byte_stream_peek(self->base.inner, wanted, input, error);
    if (status == ROWMILL_OK && input->size < wanted)
        return container_fail_as_truncated(self->kind, error);
    return status;
}

static rowmill_status skip_frame(frame_stream *self, char *out, size_t capacity, size_t *got,
                                 rowmill_error *error)
{
    (void)out;
    (void)capacity;
    (void)got;
    rowmill_text input;
    rowmill_status status = peek_whole(self, 1, &input, error);
    size_t count = MIN(input.size, self->left_to_skip);
    byte_stream_skip(self->base.inner, count);
    self->left_to_skip -= count;
    if (self->left_to_skip == 0)
        self->step = NULL;
    return status;
}

#ifdef ROWMILL_WITH_ZSTD

static rowmill_status fail_in_zstd(const frame_stream *self, size_t code, rowmill_error *error)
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

static rowmill_status decode_zstd(frame_stream *self, char *out, size_t capacity, size_t *got,
                                  rowmill_error *error)
{
    rowmill_text input;
    rowmill_status status = peek_whole(self, !self->has_output, &input, error);
    if (status != ROWMILL_OK)
        return status;
    ZSTD_inBuffer from = {input.data, input.size, 0};
    ZSTD_outBuffer to = {out, capacity, 0};
    size_t result = ZSTD_decompressStream(self->zstd, &to, &from);
    if (ZSTD_isError(result))
        return fail_in_zstd(self, result, error);
    byte_stream_skip(self->base.inner, from.pos);
    *got = to.pos;
    if (result == 0)
        self->step = NULL;
    return ROWMILL_OK;
}

static rowmill_status begin_zstd(frame_stream *self, rowmill_error *error)
{
    self->step = decode_zstd;
    if (self->zstd != NULL)
        return ROWMILL_OK;
    self->zstd = ZSTD_createDCtx();
    if (self->zstd == NULL)
        return error_out_of_memory(error);
    ZSTD_bounds bounds = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax);
    int bits = bounds.lowerBound;
    while (bits < bounds.upperBound && (int64_t)2 << bits <= self->max_window_bytes)
        bits++;
    self->max_window_bytes = (int64_t)1 << bits;
    ZSTD_DCtx_setParameter(self->zstd, ZSTD_d_windowLogMax, bits);
    return ROWMILL_OK;
}

#else

static rowmill_status begin_zstd(frame_stream *self, rowmill_error *error)
{
    return container_fail_as_unsupported(self->kind, "libzstd-dev", error);
}

#endif

#ifdef ROWMILL_WITH_LZ4

static rowmill_status decode_lz4(frame_stream *self, char *out, size_t capacity, size_t *got,
                                 rowmill_error *error)
{
    rowmill_text input;
    rowmill_status status = peek_whole(self, !self->has_output, &input, error);
    if (status != ROWMILL_OK)
        return status;
    size_t result = LZ4F_decompress(self->lz4, out, &capacity, input.data, &input.size, NULL);
    if (LZ4F_isError(result))
        return strstr(LZ4F_getErrorName(result), "allocation") != NULL
                   ? error_out_of_memory(error)
                   : container_fail_as_corrupt(CONTAINER_LZ4, LZ4F_getErrorName(result), error);
    byte_stream_skip(self->base.inner, input.size);
    *got = capacity;
    if (result == 0)
        self->step = NULL;
    return ROWMILL_OK;
}

/* The frame that `lz4 -l` writes is a series of blocks, each after its size. It has no end mark:
 * it ends with the file, or at a number that cannot be a size. */
static rowmill_status read_legacy_block(frame_stream *self, rowmill_error *error)
{
    rowmill_text input;
    rowmill_status status = byte_stream_peek(self->base.inner, WORD_SIZE, &input, error);
    if (status != ROWMILL_OK)
        return status;
    size_t size = input.size >= WORD_SIZE ? load_number(input.data) : 0;
    if (size == 0 || size > LZ4_COMPRESSBOUND(LEGACY_BLOCK_BYTES)) {
        self->step = NULL;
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
    byte_stream_skip(self->base.inner, WORD_SIZE + size);
    self->legacy_rest = (rowmill_text){block, (size_t)count};
    return ROWMILL_OK;
}

static rowmill_status decode_legacy_lz4(frame_stream *self, char *out, size_t capacity, size_t *got,
                                        rowmill_error *error)
{
    if (self->legacy_rest.size == 0)
        return read_legacy_block(self, error);
    *got = MIN(capacity, self->legacy_rest.size);
    text_take(&self->legacy_rest, out, *got);
    return ROWMILL_OK;
}

static rowmill_status begin_lz4(frame_stream *self, uint32_t magic, rowmill_error *error)
{
    if (magic == LZ4_LEGACY_MAGIC) {
        byte_stream_skip(self->base.inner, WORD_SIZE);
        self->step = decode_legacy_lz4;
        return ROWMILL_OK;
    }
    if (self->lz4 == NULL &&
        LZ4F_isError(LZ4F_createDecompressionContext(&self->lz4, LZ4F_VERSION)))
        return error_out_of_memory(error);
    self->step = decode_lz4;
    return ROWMILL_OK;
}

#else

static rowmill_status begin_lz4(frame_stream *self, uint32_t magic, rowmill_error *error)
{
    (void)magic;
    return container_fail_as_unsupported(self->kind, "liblz4-dev", error);
}

#endif

/* Starts the next frame. At the end of the input, `step` stays NULL. */
static rowmill_status begin_frame(frame_stream *self, rowmill_error *error)
{
    byte_stream *inner = self->base.inner;
    rowmill_text input;
    rowmill_status status = byte_stream_peek(inner, WORD_SIZE, &input, error);
    if (status != ROWMILL_OK)
        return status;
    if (input.size < WORD_SIZE && inner->position == 0)
        return container_fail_as_truncated(self->kind, error);
    uint32_t magic = input.size >= WORD_SIZE ? load_number(input.data) : 0;
    self->has_output = false;
    if (magic == ZSTD_MAGIC) {
        self->kind = CONTAINER_ZSTD;
        return begin_zstd(self, error);
    }
    if (magic == LZ4_MAGIC || magic == LZ4_LEGACY_MAGIC) {
        self->kind = CONTAINER_LZ4;
        return begin_lz4(self, magic, error);
    }
    if ((magic & ~0xFU) != SKIPPABLE_MAGIC)
        return container_check_end(self->kind, TEXT(""), inner, error);
    status = peek_whole(self, 2 * (size_t)WORD_SIZE, &input, error);
    if (status != ROWMILL_OK)
        return status;
    self->left_to_skip = 2 * (size_t)WORD_SIZE + load_number(input.data + WORD_SIZE);
    self->step = skip_frame;
    return ROWMILL_OK;
}

static rowmill_status pull_frames(byte_stream *base, char *out, size_t capacity, size_t *got,
                                  rowmill_error *error)
{
    frame_stream *self = (frame_stream *)base;
    rowmill_status status = ROWMILL_OK;
    while (status == ROWMILL_OK && *got == 0) {
        if (self->step == NULL)
            status = begin_frame(self, error);
        if (status != ROWMILL_OK || self->step == NULL)
            break;
        status = self->step(self, out, capacity, got, error);
        self->has_output = *got == capacity;
    }
    return status;
}

static void close_frames(byte_stream *base)
{
    frame_stream *self = (frame_stream *)base;
#ifdef ROWMILL_WITH_ZSTD
    ZSTD_freeDCtx(self->zstd);
#endif
#ifdef ROWMILL_WITH_LZ4
    LZ4F_freeDecompressionContext(self->lz4);
#endif
    buffer_free(&self->legacy_block);
}

rowmill_status frames_push_decoder(byte_stream **top, container_kind kind,
                                   const executor_hooks *hooks, rowmill_error *error)
{
    frame_stream *self = calloc(1, sizeof *self);
    if (self == NULL)
        return error_out_of_memory(error);
    self->base = (byte_stream){.pull = pull_frames, .close = close_frames};
    self->kind = kind;
    self->max_window_bytes =
        hooks->max_window_bytes > 0 ? hooks->max_window_bytes : DEFAULT_WINDOW_BYTES;
    byte_stream_push(top, &self->base);
    return ROWMILL_OK;
}
