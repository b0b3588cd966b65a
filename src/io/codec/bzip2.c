/* A multistream file, as pbzip2 writes it, is a series of independent bzip2 streams, with no index
 * of where they start. So each round cuts the next input into chunks wherever the bytes look like a
 * stream's header, and decodes the chunks in parallel.
 *
 * Such bytes can also occur by chance inside a stream. A chunk's output is therefore used only if
 * the chunk before it ended exactly at the end of a stream. Otherwise that output is discarded, and
 * the earlier chunk's decoder continues through the chunk. */
#include "io/codec/bzip2.h"

#include "io/codec/detect.h"

#ifndef ROWMILL_WITH_BZIP2

rowmill_status bzip2_push_decoder(byte_stream **top, const executor_hooks *hooks,
                                  rowmill_error *error)
{
    (void)top;
    (void)hooks;
    return container_fail_as_unsupported(CONTAINER_BZIP2, "libbz2-dev", error);
}

#else

#include <bzlib.h>
#include <stdlib.h>

#include "base/error.h"

enum {
    MIN_CHUNK_INPUT = 16 * KIB,
    USUAL_CHUNK_INPUT = 384 * KIB,
    /* The rest of a longer chunk is decoded when the reader reaches it. */
    MAX_CHUNK_OUTPUT = 2 * MIB,
    CHUNKS_PER_THREAD = 2
};

/* During run_tasks each chunk belongs to one task. At other times all belong to the thread that
 * reads the stream, so no lock is needed. */
typedef struct {
    rowmill_text input; /* The compressed bytes that have not been decoded yet. */
    bz_stream *stream;  /* NULL between streams. */
    int failure;        /* BZ_OK, or the error to report once the output has been read. */
    char *output;
    size_t output_size;
    size_t output_used;
} bzip2_chunk;

typedef struct {
    byte_stream base;
    executor_hooks hooks;
    bzip2_chunk *chunks;
    size_t max_chunks;
    size_t chunk_count;
    size_t current;
} bzip2_stream;

static void end_stream(bzip2_chunk *chunk)
{
    if (chunk->stream != NULL)
        BZ2_bzDecompressEnd(chunk->stream);
    free(chunk->stream);
    chunk->stream = NULL;
}

/* Starts decoding a stream. Returns false on failure, at the end of the chunk, or at the zeros that
 * may pad the file. */
static bool begin_stream(bzip2_chunk *chunk)
{
    if (chunk->input.size == 0 || chunk->input.data[0] == '\0')
        return false;
    chunk->stream = calloc(1, sizeof *chunk->stream);
    chunk->failure =
        chunk->stream != NULL ? BZ2_bzDecompressInit(chunk->stream, 0, 0) : BZ_MEM_ERROR;
    return chunk->failure == BZ_OK;
}

/* Returns the number of bytes decoded, which is below `capacity` only if the chunk has run out of
 * streams or has failed. */
static size_t decode(bzip2_chunk *chunk, char *out, size_t capacity)
{
    size_t produced = 0;
    while (produced < capacity && chunk->failure == BZ_OK) {
        if (chunk->stream == NULL && !begin_stream(chunk))
            break;
        bz_stream *stream = chunk->stream;
        stream->next_in = (char *)chunk->input.data;
        stream->avail_in = (unsigned)chunk->input.size;
        stream->next_out = out + produced;
        stream->avail_out = (unsigned)(capacity - produced);
        int code = BZ2_bzDecompress(stream);
        chunk->input = (rowmill_text){stream->next_in, stream->avail_in};
        produced = capacity - stream->avail_out;
        if (code != BZ_STREAM_END) {
            chunk->failure = code;
            break;
        }
        end_stream(chunk);
    }
    return produced;
}

static void decode_ahead(void *context, size_t index)
{
    bzip2_chunk *chunk = &((bzip2_stream *)context)->chunks[index];
    if (chunk->output == NULL)
        chunk->output = malloc(MAX_CHUNK_OUTPUT);
    if (chunk->output == NULL)
        chunk->failure = BZ_MEM_ERROR;
    else
        chunk->output_size = decode(chunk, chunk->output, MAX_CHUNK_OUTPUT);
}

/* Returns the index of the first apparent stream header at or after `start`, or bytes.size. */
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

/* Resets `chunk` to decode `input`. It takes ownership of `stream`, a decoder that is in the middle
 * of a stream, or NULL. */
static void restart(bzip2_chunk *chunk, rowmill_text input, bz_stream *stream)
{
    end_stream(chunk);
    *chunk = (bzip2_chunk){.input = input, .stream = stream, .output = chunk->output};
}

static bz_stream *take_stream(bzip2_chunk *chunk)
{
    bz_stream *stream = chunk->stream;
    chunk->stream = NULL;
    return stream;
}

/* Cuts the next input into chunks, and decodes them in parallel if there are several. At the end of
 * the input it leaves no chunks. */
static rowmill_status begin_round(bzip2_stream *bzip2, rowmill_error *error)
{
    byte_stream *inner = bzip2->base.inner;
    /* The first bytes are often read only to detect the format, so they are not worth any
     * threads. */
    bool is_parallel = bzip2->max_chunks > 1 && bzip2->base.position > 0;
    rowmill_text bytes;
    rowmill_status status = byte_stream_peek(
        inner, is_parallel ? bzip2->max_chunks * USUAL_CHUNK_INPUT : 1, &bytes, error);
    if (status != ROWMILL_OK)
        return status;
    bzip2_chunk *last = &bzip2->chunks[bzip2->current];
    if (bytes.size == 0 && (last->stream != NULL || inner->position == 0))
        return container_fail_as_truncated(CONTAINER_BZIP2, error);
    size_t count = 0;
    size_t start = 0;
    while (start < bytes.size && count < bzip2->max_chunks) {
        size_t end = is_parallel ? find_stream(bytes, start + MIN_CHUNK_INPUT) : bytes.size;
        if (end == bytes.size && count > 0 && !inner->has_ended)
            break;
        restart(&bzip2->chunks[count], (rowmill_text){bytes.data + start, end - start},
                count == 0 ? take_stream(last) : NULL);
        count++;
        start = end;
    }
    byte_stream_skip(inner, start);
    bzip2->chunk_count = count;
    bzip2->current = 0;
    if (count > 1)
        bzip2->hooks.run_tasks(bzip2->hooks.threads, decode_ahead, bzip2, count);
    return ROWMILL_OK;
}

static rowmill_status report_failure(int failure, rowmill_error *error)
{
    if (failure == BZ_MEM_ERROR)
        return error_out_of_memory(error);
    if (failure == BZ_DATA_ERROR_MAGIC)
        return container_fail_as_trailing_bytes(CONTAINER_BZIP2, error);
    return container_fail_as_corrupt(CONTAINER_BZIP2,
                                     "it cannot be decoded, or a checksum does not match", error);
}

static size_t read_chunk(bzip2_chunk *chunk, char *out, size_t capacity)
{
    size_t size = MIN(capacity, chunk->output_size - chunk->output_used);
    if (size == 0)
        return decode(chunk, out, capacity);
    memcpy(out, chunk->output + chunk->output_used, size);
    chunk->output_used += size;
    return size;
}

static rowmill_status pull_bzip2(byte_stream *self, char *out, size_t capacity, size_t *got,
                                 rowmill_error *error)
{
    bzip2_stream *bzip2 = (bzip2_stream *)self;
    for (;;) {
        bzip2_chunk *chunk = &bzip2->chunks[bzip2->current];
        *got = read_chunk(chunk, out, capacity);
        if (*got > 0)
            return ROWMILL_OK;
        if (chunk->failure != BZ_OK)
            return report_failure(chunk->failure, error);
        bool is_last = bzip2->current + 1 >= bzip2->chunk_count;
        if (chunk->stream == NULL && chunk->input.size > 0)
            return is_last ? container_check_end(CONTAINER_BZIP2, chunk->input, self->inner, error)
                           : container_fail_as_trailing_bytes(CONTAINER_BZIP2, error);
        if (!is_last) {
            bzip2_chunk *next = &bzip2->chunks[++bzip2->current];
            const char *next_end = next->input.data + next->input.size;
            if (chunk->stream != NULL)
                restart(next, text_between(chunk->input.data, next_end), take_stream(chunk));
            continue;
        }
        rowmill_status status = begin_round(bzip2, error);
        if (status != ROWMILL_OK || bzip2->chunk_count == 0)
            return status;
    }
}

static void close_bzip2(byte_stream *self)
{
    bzip2_stream *bzip2 = (bzip2_stream *)self;
    for (size_t i = 0; bzip2->chunks != NULL && i < bzip2->max_chunks; i++) {
        end_stream(&bzip2->chunks[i]);
        free(bzip2->chunks[i].output);
    }
    free(bzip2->chunks);
}

rowmill_status bzip2_push_decoder(byte_stream **top, const executor_hooks *hooks,
                                  rowmill_error *error)
{
    bzip2_stream *bzip2 = calloc(1, sizeof *bzip2);
    if (bzip2 == NULL)
        return error_out_of_memory(error);
    bzip2->base = (byte_stream){.pull = pull_bzip2, .close = close_bzip2};
    byte_stream_push(top, &bzip2->base);
    bzip2->hooks = *hooks;
    int64_t affordable = MAX(hooks->read_ahead_bytes / MAX_CHUNK_OUTPUT, 2);
    bzip2->max_chunks =
        hooks->threads > 1 ? (size_t)MIN(hooks->threads * CHUNKS_PER_THREAD, affordable) : 1;
    bzip2->chunks = calloc(bzip2->max_chunks, sizeof *bzip2->chunks);
    if (bzip2->chunks == NULL)
        return error_out_of_memory(error);
    restart(bzip2->chunks, TEXT(""), NULL);
    return ROWMILL_OK;
}

#endif
