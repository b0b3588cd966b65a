/* The stream of the bytes that a unit_codec decodes, with threads where they help. */
#ifndef IO_CODEC_UNIT_STREAM_H
#define IO_CODEC_UNIT_STREAM_H

#include "io/codec/unit_codec.h"
#include "io/executor_hooks.h"

/* Pushes a decoder onto the stack at `top`, which the caller closes even on failure. */
ROWMILL_MUST_CHECK rowmill_status unit_stream_push(byte_stream **top, const unit_codec *codec,
                                                   container_kind kind, const executor_hooks *hooks,
                                                   rowmill_error *error);

#endif
