/* Decompressing bzip2. The streams of a multistream file are decoded in parallel. */
#ifndef IO_CODEC_BZIP2_H
#define IO_CODEC_BZIP2_H

#include "io/byte_stream.h"
#include "io/executor_hooks.h"

/* Pushes a decoder onto the stack at `top`, which the caller closes even on failure. */
ROWMILL_MUST_CHECK rowmill_status bzip2_push_decoder(byte_stream **top, const executor_hooks *hooks,
                                                     rowmill_error *error);

#endif
