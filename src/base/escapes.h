/* Backslash escapes, in text that need not have been validated. */
#ifndef BASE_ESCAPES_H
#define BASE_ESCAPES_H

#include "base/text.h"

/* Decodes the escapes of JSON, and \x with an ASCII code, into `out`, which must have room for all
 * of `value`. Any other backslash is kept, as in C:\Windows. Returns the decoded size. */
size_t escapes_decode(rowmill_text value, char *out);

enum { MAX_ESCAPE_SIZE = 6 };

/* Writes `value` as a JSON string, with its quotes. `out` must have room for MAX_ESCAPE_SIZE bytes
 * for each byte and each quote. */
rowmill_text escapes_quote(rowmill_text value, char *out);

#endif
