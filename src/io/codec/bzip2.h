/* Decompressing bzip2, block by block. A file may consist of several streams. */
#ifndef IO_CODEC_BZIP2_H
#define IO_CODEC_BZIP2_H

#include "io/codec/unit_codec.h"

/* Exists only if the build has libbz2. */
extern const unit_codec BZIP2_CODEC;

#endif
