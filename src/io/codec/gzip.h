/* Decompressing gzip files, which may consist of several members, as BGZF does. */
#ifndef IO_CODEC_GZIP_H
#define IO_CODEC_GZIP_H

#include "io/codec/unit_codec.h"

extern const unit_codec GZIP_CODEC;

#endif
