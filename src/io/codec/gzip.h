/* Decompressing gzip files, which may consist of several members. */
#ifndef IO_CODEC_GZIP_H
#define IO_CODEC_GZIP_H

#include "io/byte_stream.h"

/* Pushes a decoder onto the stack at `top`, which the caller closes even on failure. */
ROWMILL_MUST_CHECK rowmill_status gzip_push_decoder(byte_stream **top, rowmill_error *error);

#endif
