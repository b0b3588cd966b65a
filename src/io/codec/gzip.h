/* Decompressing gzip, of one member or many. */
#ifndef IO_CODEC_GZIP_H
#define IO_CODEC_GZIP_H

#include "io/byte_stream.h"

/* Stacks a decoder on `top`, which the caller closes whatever happens. */
ROWMILL_MUST_CHECK rowmill_status gzip_stack(byte_stream **top, rowmill_error *error);

#endif
