/* Backslash escapes, in text that need not have been validated. */
#ifndef BASE_ESCAPES_H
#define BASE_ESCAPES_H

#include "base/text.h"

/* Decodes the escapes of JSON, and \x with an ASCII code, into `out`, which must have room for all
 * of `value`. Any other backslash is kept, as in C:\Windows. Returns the decoded size. */
size_t escapes_decode(rowmill_text value, char *out);

enum { MAX_ESCAPE_SIZE = 6 };

/* Whether a JSON string must escape the byte. */
HOT_INLINE bool escapes_is_needed(uint8_t byte)
{
    return (byte < ' ') | (byte == '"') | (byte == '\\');
}

/* Writes the escape of such a byte, and returns its end. */
static inline char *escapes_put(char *out, uint8_t byte)
{
    static const char LETTERS[128] = {
        ['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    static const char HEX[] = "0123456789abcdef";
    if (LETTERS[byte] != '\0')
        return mempcpy(out, (char[]){'\\', LETTERS[byte]}, 2);
    return mempcpy(out, (char[]){'\\', 'u', '0', '0', HEX[byte / 16], HEX[byte % 16]}, 6);
}

/* Writes `value` as a JSON string, with its quotes. `out` must have room for MAX_ESCAPE_SIZE bytes
 * for each byte and each quote. */
rowmill_text escapes_quote(rowmill_text value, char *out);

#endif
