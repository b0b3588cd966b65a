/* Turning text into UTF-8 without leading byte order marks. */
#ifndef IO_CODEC_CHARSET_H
#define IO_CODEC_CHARSET_H

#include "io/byte_stream.h"

enum { MAX_ENCODING_NAME = 64 };

/* Takes the encoding from `option`, which may be NULL, else from a byte order mark or an XML
 * declaration. For UTF-8 it only skips the marks, and leaves `name` empty; for any other it stacks
 * a converter on `top`, which the caller closes whatever happens. The converter's errors have an
 * offset. */
ROWMILL_MUST_CHECK rowmill_status encoding_stack(byte_stream **top, const char *option,
                                                 char name[MAX_ENCODING_NAME],
                                                 rowmill_error *error);

#endif
