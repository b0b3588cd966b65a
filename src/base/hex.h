/* Encoding bytes as hexadecimal digits, and back. Both functions append to `out`, and return false
 * if memory runs out. */
#ifndef BASE_HEX_H
#define BASE_HEX_H

#include "base/buffer.h"

ROWMILL_MUST_CHECK bool hex_append(byte_buffer *out, rowmill_text bytes);

/* Stops at the first character that is not a lower-case hexadecimal digit. */
ROWMILL_MUST_CHECK bool hex_decode(byte_buffer *out, rowmill_text digits);

#endif
