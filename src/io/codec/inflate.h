/* Decoding one gzip member at a time. inflate_isal.c implements this if the build has ISA-L, and
 * inflate_zlib.c otherwise. */
#ifndef IO_CODEC_INFLATE_H
#define IO_CODEC_INFLATE_H

#include "rowmill/common.h"

typedef struct inflater inflater;

typedef enum {
    INFLATE_CONTINUES,
    INFLATE_MEMBER_ENDED,
    INFLATE_BAD_DATA,
    INFLATE_BAD_CHECKSUM,
    INFLATE_OUT_OF_MEMORY
} inflate_result;

/* Returns NULL if memory runs out. */
inflater *inflater_new(void);
void inflater_free(inflater *state);

void inflater_begin_member(inflater *state);

/* Decodes until the input is used up, the output is full or the member ends. Both sizes must fit in
 * 32 bits. */
inflate_result inflater_run(inflater *state, rowmill_text input, size_t *used, char *out,
                            size_t capacity, size_t *got);

#endif
