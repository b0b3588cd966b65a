/* The input is cut into pieces where a stream seems to start, and the pieces are decoded at once.
 * What a piece gave counts only if the one before it ends between two streams. Otherwise the cut
 * fell inside a stream, whose decoder goes on through that piece. */
#include "io/codec/bzip2.h"

#include "io/codec/detect.h"

#ifndef ROWMILL_WITH_BZIP2

rowmill_status bzip2_stack(byte_stream **top, const executor_hooks *host, rowmill_error *error)
{
    (void)top;
    (void)host;
    return packing_needs_package(PACKING_BZIP2, "libbz2-dev", error);
}

#else

#include <bzlib.h>
#include <stdlib.h>

#include "base/error.h"

enum {
    MIN_PIECE_INPUT = 16 * KIB,
    USUAL_PIECE_INPUT = 384 * KIB,
    MAX_PIECE_OUTPUT = 2 * MIB, /* The rest of a longer piece is decoded when its turn comes. */
    PIECES_PER_THREAD = 2
};

typedef struct {
    rowmill_text input; /* What is left of it. */
    bz_stream *stream;  /* NULL between streams. */
    int failure;        /* BZ_OK, or what follows the output. */
    char *output;
    size_t output_size;
    size_t output_used;
} piece;

typedef struct {
    byte_stream base;
    executor_hooks host;
    piece *pieces;
    size_t max_pieces;
    size_t piece_count;
    size_t current;
} bzip2_reader;

static void end_stream(piece *part)
{
    if (part->stream != NULL)
        BZ2_bzDecompressEnd(part->stream);
    free(part->stream);
    part->stream = NULL;
}

/* False at the end of the piece, or at the zeros that may pad the file. */
static bool begin_stream(piece *part)
{
    if (part->input.size == 0 || part->input.data[0] == '\0')
        return false;
    part->stream = calloc(1, sizeof *part->stream);
    part->failure = part->stream != NULL ? BZ2_bzDecompressInit(part->stream, 0, 0) : BZ_MEM_ERROR;
    return part->failure == BZ_OK;
}

/* Gives less than `capacity` only when the piece has no further stream or has failed. */
static size_t decode(piece *part, char *out, size_t capacity)
{
    size_t made = 0;
    while (made < capacity && part->failure == BZ_OK) {
        if (part->stream == NULL && !begin_stream(part))
            break;
        bz_stream *stream = part->stream;
        stream->next_in = (char *)part->input.data;
        stream->avail_in = (unsigned)part->input.size;
        stream->next_out = out + made;
        stream->avail_out = (unsigned)(capacity - made);
        int code = BZ2_bzDecompress(stream);
        part->input = (rowmill_text){stream->next_in, stream->avail_in};
        made = capacity - stream->avail_out;
        if (code != BZ_STREAM_END) {
            part->failure = code;
            break;
        }
        end_stream(part);
    }
    return made;
}

static void decode_ahead(void *context, size_t index)
{
    piece *part = &((bzip2_reader *)context)->pieces[index];
    if (part->output == NULL)
        part->output = malloc(MAX_PIECE_OUTPUT);
    if (part->output == NULL)
        part->failure = BZ_MEM_ERROR;
    else
        part->output_size = decode(part, part->output, MAX_PIECE_OUTPUT);
}

/* The index of the first apparent stream from `start` on, or bytes.size. */
static size_t find_stream(rowmill_text bytes, size_t start)
{
    enum { HEADER_SIZE = 4 };
    const rowmill_text first_block = TEXT("1AY&SY");
    while (start + HEADER_SIZE < bytes.size) {
        const char *block =
            memmem(bytes.data + start + HEADER_SIZE, bytes.size - start - HEADER_SIZE,
                   first_block.data, first_block.size);
        if (block == NULL)
            break;
        start = (size_t)(block - bytes.data) - HEADER_SIZE;
        if (memcmp(bytes.data + start, "BZh", 3) == 0)
            return start;
        start++;
    }
    return bytes.size;
}

/* Makes `part` start afresh, in `stream`, which it takes. */
static void restart(piece *part, rowmill_text input, bz_stream *stream)
{
    end_stream(part);
    *part = (piece){.input = input, .stream = stream, .output = part->output};
}

static bz_stream *take_stream(piece *part)
{
    bz_stream *stream = part->stream;
    part->stream = NULL;
    return stream;
}

/* Cuts the next input into pieces, of which there are none at its end. */
static rowmill_status begin_round(bzip2_reader *bzip2, rowmill_error *error)
{
    byte_stream *inner = bzip2->base.inner;
    /* The very first bytes, which are only glanced at, are not worth any threads. */
    bool is_parallel = bzip2->max_pieces > 1 && bzip2->base.position > 0;
    rowmill_text bytes;
    rowmill_status status = byte_stream_peek(
        inner, is_parallel ? bzip2->max_pieces * USUAL_PIECE_INPUT : 1, &bytes, error);
    if (status != ROWMILL_OK)
        return status;
    piece *last = &bzip2->pieces[bzip2->current];
    if (bytes.size == 0 && (last->stream != NULL || inner->position == 0))
        return packing_cut_short(PACKING_BZIP2, error);
    size_t count = 0;
    size_t start = 0;
    while (start < bytes.size && count < bzip2->max_pieces) {
        size_t end = is_parallel ? find_stream(bytes, start + MIN_PIECE_INPUT) : bytes.size;
        if (end == bytes.size && count > 0 && !inner->has_ended)
            break;
        restart(&bzip2->pieces[count], (rowmill_text){bytes.data + start, end - start},
                count == 0 ? take_stream(last) : NULL);
        count++;
        start = end;
    }
    byte_stream_skip(inner, start);
    bzip2->piece_count = count;
    bzip2->current = 0;
    if (count > 1)
        bzip2->host.run_tasks(bzip2->host.threads, decode_ahead, bzip2, count);
    return ROWMILL_OK;
}

static rowmill_status explain(int failure, rowmill_error *error)
{
    if (failure == BZ_MEM_ERROR)
        return error_out_of_memory(error);
    if (failure == BZ_DATA_ERROR_MAGIC)
        return packing_followed_by_garbage(PACKING_BZIP2, error);
    return packing_damaged(PACKING_BZIP2, "it cannot be decoded, or a checksum does not match",
                           error);
}

static size_t read_piece(piece *part, char *out, size_t capacity)
{
    size_t size = MIN(capacity, part->output_size - part->output_used);
    if (size == 0)
        return decode(part, out, capacity);
    memcpy(out, part->output + part->output_used, size);
    part->output_used += size;
    return size;
}

static rowmill_status pull_bzip2(byte_stream *self, char *out, size_t capacity, size_t *got,
                                 rowmill_error *error)
{
    bzip2_reader *bzip2 = (bzip2_reader *)self;
    for (;;) {
        piece *part = &bzip2->pieces[bzip2->current];
        *got = read_piece(part, out, capacity);
        if (*got > 0)
            return ROWMILL_OK;
        if (part->failure != BZ_OK)
            return explain(part->failure, error);
        bool is_last = bzip2->current + 1 >= bzip2->piece_count;
        if (part->stream == NULL && part->input.size > 0)
            return is_last ? packing_check_end(PACKING_BZIP2, part->input, self->inner, error)
                           : packing_followed_by_garbage(PACKING_BZIP2, error);
        if (!is_last) {
            piece *next = &bzip2->pieces[++bzip2->current];
            const char *next_end = next->input.data + next->input.size;
            if (part->stream != NULL)
                restart(next, text_between(part->input.data, next_end), take_stream(part));
            continue;
        }
        rowmill_status status = begin_round(bzip2, error);
        if (status != ROWMILL_OK || bzip2->piece_count == 0)
            return status;
    }
}

static void close_bzip2(byte_stream *self)
{
    bzip2_reader *bzip2 = (bzip2_reader *)self;
    for (size_t i = 0; bzip2->pieces != NULL && i < bzip2->max_pieces; i++) {
        end_stream(&bzip2->pieces[i]);
        free(bzip2->pieces[i].output);
    }
    free(bzip2->pieces);
}

rowmill_status bzip2_stack(byte_stream **top, const executor_hooks *host, rowmill_error *error)
{
    bzip2_reader *bzip2 = calloc(1, sizeof *bzip2);
    if (bzip2 == NULL)
        return error_out_of_memory(error);
    bzip2->base = (byte_stream){.pull = pull_bzip2, .close = close_bzip2};
    byte_stream_push(top, &bzip2->base);
    bzip2->host = *host;
    int64_t affordable = MAX(host->memory / MAX_PIECE_OUTPUT, 2);
    bzip2->max_pieces =
        host->threads > 1 ? (size_t)MIN(host->threads * PIECES_PER_THREAD, affordable) : 1;
    bzip2->pieces = calloc(bzip2->max_pieces, sizeof *bzip2->pieces);
    if (bzip2->pieces == NULL)
        return error_out_of_memory(error);
    restart(bzip2->pieces, TEXT(""), NULL);
    return ROWMILL_OK;
}

#endif
