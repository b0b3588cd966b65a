/* A bzip2 stream is a series of blocks, which are not aligned to bytes and do not state their size:
 *
 *     "BZh9" | BLOCK_MAGIC, CRC, data | BLOCK_MAGIC, CRC, data | END_MAGIC, combined CRC | padding
 *
 * libbz2 decodes only whole streams. So each block is given to it as the start of a stream of its
 * own, shifted to a byte boundary, and the library checks the block's CRC. The framing and the
 * combined CRC, which notices a missing block, are checked here.
 *
 * The input is given to the library up to the next magic. If output comes, the block has ended
 * there. If none does, those bits were a magic only by chance, and the block goes on. Between
 * blocks, the input stands at the byte in which a magic starts. No magic overlaps another that
 * starts less than two bytes later, so that byte is enough to find the bit. */
#include "io/codec/bzip2.h"

#ifdef ROWMILL_WITH_BZIP2

#include <bzlib.h>

#include "base/error.h"

#define BLOCK_MAGIC 0x314159265359ULL
#define END_MAGIC 0x177245385090ULL

enum {
    HEADER_SIZE = 4,
    MAGIC_BITS = 48,
    CRC_BITS = 32,
    MAGIC_SPAN = 7, /* The bytes that a magic may touch. */
    NO_MAGIC = -1,
    STAGE_SIZE = 16 * KIB
};

typedef struct {
    unit_decoder base;
    bool is_in_stream;
    uint32_t combined_crc;

    bz_stream block; /* Its `state` is NULL between blocks. */
    int shift;       /* The bits of the block's first byte that precede the block. */
    /* The shifted bytes. The last of them starts in the byte at which the input stands. */
    char staged[STAGE_SIZE];
} bzip2_decoder;

/* Returns `count` bits, at most 48, from bit `first` on. */
static uint64_t load_bits(const char *bytes, int first, int count)
{
    int end = (first + count + 7) / 8;
    uint64_t bits = 0;
    for (int i = first / 8; i < end; i++)
        bits = bits << 8 | (uint8_t)bytes[i];
    return bits >> (8 * end - first - count) & ((1ULL << count) - 1);
}

/* Returns the bit of the first byte at which a magic starts, or NO_MAGIC. */
static int magic_shift(const char *bytes)
{
    for (int shift = 0; shift < 8; shift++) {
        uint64_t bits = load_bits(bytes, shift, MAGIC_BITS);
        if (bits == BLOCK_MAGIC || bits == END_MAGIC)
            return shift;
    }
    return NO_MAGIC;
}

/* Returns the index of the first byte in which a magic starts, or bytes.size. */
static size_t find_magic(rowmill_text bytes)
{
    /* The two bytes after that one are wholly within the magic. These say, for each value of them,
     * which magics and shifts it fits. */
    uint16_t second[256] = {0}, third[256] = {0};
    for (int i = 0; i < 16; i++) {
        uint64_t shifted = (i < 8 ? BLOCK_MAGIC : END_MAGIC) >> i % 8;
        second[(uint8_t)(shifted >> 32)] |= (uint16_t)(1 << i);
        third[(uint8_t)(shifted >> 24)] |= (uint16_t)(1 << i);
    }
    const uint8_t *data = (const uint8_t *)bytes.data;
    for (size_t i = 0; i + MAGIC_SPAN <= bytes.size; i++)
        if ((second[data[i + 1]] & third[data[i + 2]]) != 0 &&
            magic_shift(bytes.data + i) != NO_MAGIC)
            return i;
    return bytes.size;
}

static rowmill_status fail_as_corrupt(rowmill_error *error)
{
    return container_fail_as_corrupt(CONTAINER_BZIP2,
                                     "it cannot be decoded, or a checksum does not match", error);
}

/* At the end of the input, `is_in_stream` stays false. */
static rowmill_status read_header(bzip2_decoder *bzip2, rowmill_error *error)
{
    byte_stream *input = bzip2->base.input;
    rowmill_text bytes;
    rowmill_status status = byte_stream_peek(input, HEADER_SIZE, &bytes, error);
    if (status != ROWMILL_OK)
        return status;
    bool is_header = memcmp(bytes.data, "BZh", MIN(bytes.size, 3)) == 0 &&
                     (bytes.size < HEADER_SIZE || (bytes.data[3] >= '1' && bytes.data[3] <= '9'));
    if (!is_header || (bytes.size == 0 && input->position > 0))
        return container_check_end(CONTAINER_BZIP2, input, error);
    if (bytes.size < HEADER_SIZE)
        return container_fail_as_truncated(CONTAINER_BZIP2, error);
    byte_stream_skip(input, HEADER_SIZE);
    bzip2->is_in_stream = true;
    bzip2->combined_crc = 0;
    return ROWMILL_OK;
}

/* Peeks at the magic at which the input stands, and at the CRC after it. */
static rowmill_status peek_magic(unit_decoder *self, rowmill_text *bytes, int *shift,
                                 rowmill_error *error)
{
    enum { ALIGNED_SIZE = (MAGIC_BITS + CRC_BITS) / 8 };
    rowmill_status status = byte_stream_peek(self->input, ALIGNED_SIZE + 1, bytes, error);
    if (status != ROWMILL_OK)
        return status;
    *shift = bytes->size >= MAGIC_SPAN ? magic_shift(bytes->data) : 0;
    if (*shift == NO_MAGIC)
        return fail_as_corrupt(error);
    if (bytes->size < (size_t)ALIGNED_SIZE + (*shift > 0))
        return container_fail_as_truncated(CONTAINER_BZIP2, error);
    return ROWMILL_OK;
}

static rowmill_status seek_block(unit_decoder *self, bool *has_unit, rowmill_error *error)
{
    bzip2_decoder *bzip2 = (bzip2_decoder *)self;
    for (;;) {
        rowmill_status status = bzip2->is_in_stream ? ROWMILL_OK : read_header(bzip2, error);
        if (!bzip2->is_in_stream)
            return status;
        rowmill_text bytes;
        int shift = 0;
        status = peek_magic(self, &bytes, &shift, error);
        if (status != ROWMILL_OK)
            return status;
        uint32_t crc = (uint32_t)load_bits(bytes.data, shift + MAGIC_BITS, CRC_BITS);
        *has_unit = load_bits(bytes.data, shift, MAGIC_BITS) == BLOCK_MAGIC;
        if (*has_unit) {
            bzip2->combined_crc = (bzip2->combined_crc << 1 | bzip2->combined_crc >> 31) ^ crc;
            return ROWMILL_OK;
        }
        if (crc != bzip2->combined_crc)
            return fail_as_corrupt(error);
        byte_stream_skip(self->input, (size_t)(shift + MAGIC_BITS + CRC_BITS + 7) / 8);
        bzip2->is_in_stream = false;
    }
}

static void end_block(unit_decoder *self)
{
    bz_stream *block = &((bzip2_decoder *)self)->block;
    if (block->state != NULL)
        BZ2_bzDecompressEnd(block);
    *block = (bz_stream){0};
}

/* Appends `count` shifted bytes for the library to read. It looks at one byte more. */
static void stage(bzip2_decoder *bzip2, const char *bytes, size_t count)
{
    const uint8_t *from = (const uint8_t *)bytes;
    char *to = bzip2->staged + bzip2->block.avail_in;
    int shift = bzip2->shift;
    for (size_t i = 0; i < count; i++)
        to[i] = (char)((from[i] << 8 | from[i + 1]) >> (8 - shift));
    bzip2->block.next_in = bzip2->staged;
    bzip2->block.avail_in += (unsigned)count;
}

static rowmill_status begin_block(unit_decoder *self, rowmill_error *error)
{
    bzip2_decoder *bzip2 = (bzip2_decoder *)self;
    end_block(self);
    rowmill_text bytes;
    rowmill_status status = peek_magic(self, &bytes, &bzip2->shift, error);
    if (status != ROWMILL_OK)
        return status;
    if (load_bits(bytes.data, bzip2->shift, MAGIC_BITS) != BLOCK_MAGIC)
        return fail_as_corrupt(error);
    if (BZ2_bzDecompressInit(&bzip2->block, 0, 0) != BZ_OK)
        return error_out_of_memory(error);
    /* The digit only limits the size of a block, so the largest serves for every stream. */
    memcpy(bzip2->staged, "BZh9", HEADER_SIZE);
    bzip2->block.avail_in = HEADER_SIZE;
    stage(bzip2, bytes.data, 1);
    return ROWMILL_OK;
}

/* Stages input, and moves to the byte in which the next magic starts, or towards it. */
static rowmill_status stage_more(bzip2_decoder *bzip2, rowmill_error *error)
{
    enum { MIN_SIZE = 2 * UNIT_SIGNATURE_SIZE };
    rowmill_text bytes;
    rowmill_status status = byte_stream_peek(bzip2->base.input, MIN_SIZE, &bytes, error);
    if (status != ROWMILL_OK)
        return status;
    if (bytes.size <= 2)
        return container_fail_as_truncated(CONTAINER_BZIP2, error);
    rowmill_text rest = {bytes.data + 1, MIN(bytes.size - 1, STAGE_SIZE)};
    size_t count = find_magic(rest) + 1;
    /* A magic may start in the last bytes, so those wait unless the input has ended. */
    if (count > rest.size)
        count = bytes.size >= MIN_SIZE ? rest.size - MAGIC_SPAN : rest.size - 1;
    stage(bzip2, rest.data, count);
    byte_stream_skip(bzip2->base.input, count);
    return ROWMILL_OK;
}

static rowmill_status decode_block(unit_decoder *self, char *out, size_t capacity, size_t *got,
                                   rowmill_error *error)
{
    bzip2_decoder *bzip2 = (bzip2_decoder *)self;
    bz_stream *block = &bzip2->block;
    block->next_out = out;
    block->avail_out = (unsigned)capacity;
    int code = BZ2_bzDecompress(block);
    if (code != BZ_OK)
        return code == BZ_MEM_ERROR ? error_out_of_memory(error) : fail_as_corrupt(error);
    *got = capacity - block->avail_out;
    if (block->total_out_lo32 == 0)
        return stage_more(bzip2, error);
    if (*got == capacity)
        return ROWMILL_OK;
    end_block(self);
    self->is_in_unit = false;
    rowmill_text bytes;
    rowmill_status status = byte_stream_peek(self->input, MAGIC_SPAN, &bytes, error);
    if (status == ROWMILL_OK && bytes.size >= MAGIC_SPAN && magic_shift(bytes.data) == NO_MAGIC)
        return fail_as_corrupt(error);
    return status;
}

static size_t guess_block(const unit_decoder *self, rowmill_text bytes)
{
    (void)self;
    size_t at = 0;
    for (;; at++) {
        at += find_magic((rowmill_text){bytes.data + at, bytes.size - at});
        if (at == bytes.size ||
            load_bits(bytes.data + at, magic_shift(bytes.data + at), MAGIC_BITS) == BLOCK_MAGIC)
            return at;
    }
}

const unit_codec BZIP2_CODEC = {.decoder_size = sizeof(bzip2_decoder),
                                .seek = seek_block,
                                .begin = begin_block,
                                .step = decode_block,
                                .close = end_block,
                                .guess_start = guess_block,
                                .seeks_every_unit = true,
                                .min_threads = 2};

#endif
