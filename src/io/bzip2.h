/* Decompressing bz2. The streams of a multistream file are decoded in parallel. */
#ifndef IO_BZIP2_H
#define IO_BZIP2_H

#include "io/host.h"
#include "io/reader.h"

/* Stacks a decoder on `top`, which the caller closes whatever happens. */
ROWMILL_MUST_CHECK rowmill_status bzip2_stack(reader **top, const io_host *host,
                                              rowmill_error *error);

#endif
