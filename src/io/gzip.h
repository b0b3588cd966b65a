/* Decompressing gzip, of one member or many. */
#ifndef IO_GZIP_H
#define IO_GZIP_H

#include "io/reader.h"

/* Stacks a decoder on `top`, which the caller closes whatever happens. */
ROWMILL_MUST_CHECK rowmill_status gzip_stack(reader **top, rowmill_error *error);

#endif
