#include "io/codec/inflate.h"

#ifndef ROWMILL_WITH_ISAL

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

struct inflater {
    z_stream stream;
};

inflater *inflater_new(void)
{
    enum { GZIP_WRAPPER = 16 };
    inflater *state = calloc(1, sizeof *state);
    if (state != NULL && inflateInit2(&state->stream, GZIP_WRAPPER + MAX_WBITS) != Z_OK) {
        free(state);
        return NULL;
    }
    return state;
}

void inflater_free(inflater *state)
{
    if (state != NULL)
        inflateEnd(&state->stream);
    free(state);
}

void inflater_begin_member(inflater *state)
{
    inflateReset(&state->stream);
}

inflate_result inflater_run(inflater *state, rowmill_text input, size_t *used, char *out,
                            size_t capacity, size_t *got)
{
    z_stream *stream = &state->stream;
    stream->next_in = (Bytef *)input.data;
    stream->avail_in = (uInt)input.size;
    stream->next_out = (Bytef *)out;
    stream->avail_out = (uInt)capacity;
    int code = inflate(stream, Z_NO_FLUSH);
    *used = input.size - stream->avail_in;
    *got = capacity - stream->avail_out;
    switch (code) {
    case Z_OK:
    case Z_BUF_ERROR:
        return INFLATE_CONTINUES;
    case Z_STREAM_END:
        return INFLATE_MEMBER_ENDED;
    case Z_MEM_ERROR:
        return INFLATE_OUT_OF_MEMORY;
    default:
        return stream->msg != NULL && strstr(stream->msg, "data check") != NULL
                   ? INFLATE_BAD_CHECKSUM
                   : INFLATE_BAD_DATA;
    }
}

#endif
