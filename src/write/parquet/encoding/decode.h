/* Reading back the levels and numbers that we wrote, for a late change of the schema. Each function
 * returns false if the bytes run out or make no sense, and may read BITS_PADDING bytes past them.
 */
#ifndef WRITE_PARQUET_ENCODING_DECODE_H
#define WRITE_PARQUET_ENCODING_DECODE_H

#include "base/text.h"

/* Levels or dictionary ids. A `width` of 0 gives zeros. */
ROWMILL_MUST_CHECK bool decode_hybrid(rowmill_text bytes, unsigned width, size_t count,
                                      uint32_t *out);

/* For a type of 32 bits, the upper half of each word has no meaning. */
ROWMILL_MUST_CHECK bool decode_deltas(rowmill_text bytes, size_t count, uint64_t *out);

#endif
