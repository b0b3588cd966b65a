/* Decoding backslash escapes, in text that need not have been validated. */
#ifndef BASE_ESCAPES_H
#define BASE_ESCAPES_H

#include "base/text.h"

/* Decodes the escapes of JSON, and \x with an ASCII code, into `out`, which must have room for all
 * of `value`. Any other backslash is kept, as in C:\Windows. Returns the decoded size. */
size_t escapes_decode(rowmill_text value, char *out);

#endif
