/* Decoding zstd and lz4, whose files are a series of frames. */
#ifndef IO_CODEC_FRAMES_H
#define IO_CODEC_FRAMES_H

#include "io/codec/unit_codec.h"

extern const unit_codec FRAMES_CODEC;

#endif
