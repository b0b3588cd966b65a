/* Decoding zstd and lz4, whose files are a series of frames. */
#ifndef IO_CODEC_FRAMES_H
#define IO_CODEC_FRAMES_H

#include "io/codec/detect.h"
#include "io/executor_hooks.h"

/* Pushes a decoder onto the stack at `top`, which the caller closes even on failure. */
ROWMILL_MUST_CHECK rowmill_status frames_push_decoder(byte_stream **top, container_kind kind,
                                                      const executor_hooks *hooks,
                                                      rowmill_error *error);

#endif
