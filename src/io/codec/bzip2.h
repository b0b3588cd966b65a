/* Decompressing bz2. The streams of a multistream file are decoded in parallel. */
#ifndef IO_CODEC_BZIP2_H
#define IO_CODEC_BZIP2_H

#include "io/byte_stream.h"
#include "io/executor_hooks.h"

/* Stacks a decoder on `top`, which the caller closes whatever happens. */
ROWMILL_MUST_CHECK rowmill_status bzip2_stack(byte_stream **top, const executor_hooks *host,
                                              rowmill_error *error);

#endif
