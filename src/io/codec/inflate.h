/* One gzip member at a time, from ISA-L if it is built in and else from zlib. */
#ifndef IO_CODEC_INFLATE_H
#define IO_CODEC_INFLATE_H

#include "rowmill/common.h"

typedef struct inflater inflater;

typedef enum {
    INFLATE_GOES_ON,
    INFLATE_MEMBER_ENDED,
    INFLATE_BAD_DATA,
    INFLATE_BAD_CHECKSUM,
    INFLATE_OUT_OF_MEMORY
} inflate_result;

/* NULL if memory runs out. */
inflater *inflater_new(void);
void inflater_free(inflater *state);

void inflater_begin_member(inflater *state);

/* Decodes until `input`, the output or the member ends. Sizes fit 32 bits. */
inflate_result inflater_run(inflater *state, rowmill_text input, size_t *used, char *out,
                            size_t capacity, size_t *got);

#endif
