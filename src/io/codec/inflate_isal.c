#include "io/codec/inflate.h"

#ifdef ROWMILL_WITH_ISAL

#include <isa-l/igzip_lib.h>
#include <stdlib.h>

struct inflater {
    struct inflate_state stream;
    /* The header is parsed separately, because isal_inflate loses its state if a header is split
     * between calls. */
    struct isal_gzip_header header;
    bool is_in_header;
};

inflater *inflater_new(void)
{
    return malloc(sizeof(inflater));
}

void inflater_free(inflater *state)
{
    free(state);
}

void inflater_begin_member(inflater *state)
{
    isal_inflate_init(&state->stream);
    state->stream.crc_flag = ISAL_GZIP_NO_HDR_VER;
    state->header = (struct isal_gzip_header){0};
    state->is_in_header = true;
}

inflate_result inflater_run(inflater *state, rowmill_text input, size_t *used, char *out,
                            size_t capacity, size_t *got)
{
    struct inflate_state *stream = &state->stream;
    stream->next_in = (uint8_t *)input.data;
    stream->avail_in = (uint32_t)input.size;
    stream->next_out = (uint8_t *)out;
    stream->avail_out = (uint32_t)capacity;
    int code = state->is_in_header ? isal_read_gzip_header(stream, &state->header) : ISAL_DECOMP_OK;
    if (code == ISAL_DECOMP_OK) {
        state->is_in_header = false;
        code = isal_inflate(stream);
    }
    *used = input.size - stream->avail_in;
    *got = capacity - stream->avail_out;
    if (code < 0)
        return code == ISAL_INCORRECT_CHECKSUM ? INFLATE_BAD_CHECKSUM : INFLATE_BAD_DATA;
    return stream->block_state == ISAL_BLOCK_FINISH ? INFLATE_MEMBER_ENDED : INFLATE_CONTINUES;
}

#endif
