/* Converting text to UTF-8 without leading byte order marks. */
#ifndef IO_CODEC_CHARSET_H
#define IO_CODEC_CHARSET_H

#include "io/byte_stream.h"

enum { MAX_ENCODING_NAME = 64 };

/* Takes the encoding from `option` or, if that is NULL, from a byte order mark or an XML
 * declaration. For UTF-8 it only skips the marks, and leaves `name` empty. For any other encoding
 * it sets `name` and pushes a converter onto the stack at `top`, which the caller closes even on
 * failure. The converter's errors include an offset. */
ROWMILL_MUST_CHECK rowmill_status charset_push_decoder(byte_stream **top, const char *option,
                                                       char name[MAX_ENCODING_NAME],
                                                       rowmill_error *error);

#endif
