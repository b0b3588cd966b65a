/* Bytes as hexadecimal digits. */
#ifndef BASE_HEX_H
#define BASE_HEX_H

#include "base/buffer.h"

/* Both give false if memory runs out. */
ROWMILL_MUST_CHECK bool hex_append(byte_buffer *out, rowmill_text bytes);

/* Decodes up to the first character that is no lower-case digit. */
ROWMILL_MUST_CHECK bool hex_decode(byte_buffer *out, rowmill_text digits);

#endif
