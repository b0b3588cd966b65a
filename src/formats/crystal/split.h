/* Guesses where a worker can start to parse a report. */
#ifndef FORMATS_CRYSTAL_SPLIT_H
#define FORMATS_CRYSTAL_SPLIT_H

#include "rowmill/common.h"

/* The adapter's `split`. */
size_t crystal_split(const void *opaque_format, rowmill_text bytes, rowmill_text state);

#endif
