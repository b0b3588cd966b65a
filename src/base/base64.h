/* The standard base64 encoding of RFC 4648, with padding. */
#ifndef BASE_BASE64_H
#define BASE_BASE64_H

#include "rowmill/common.h"

static inline size_t base64_size(size_t byte_count)
{
    return (byte_count + 2) / 3 * 4;
}

/* Writes base64_size(bytes.size) characters, and returns their end. */
char *base64_encode(char *out, rowmill_text bytes);

#endif
