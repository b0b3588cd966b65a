#include "base/hex.h"

static const char DIGITS[] = "0123456789abcdef";

bool hex_append(byte_buffer *out, rowmill_text bytes)
{
    for (size_t i = 0; i < bytes.size; i++) {
        unsigned char byte = (unsigned char)bytes.data[i];
        if (!buffer_append(out, (char[]){DIGITS[byte >> 4], DIGITS[byte & 15]}, 2))
            return false;
    }
    return true;
}

bool hex_decode(byte_buffer *out, rowmill_text digits)
{
    for (size_t i = 0; i + 1 < digits.size; i += 2) {
        const char *high = strchrnul(DIGITS, digits.data[i]);
        const char *low = strchrnul(DIGITS, digits.data[i + 1]);
        if (*high == '\0' || *low == '\0')
            break;
        unsigned char byte = (unsigned char)((high - DIGITS) << 4 | (low - DIGITS));
        if (!buffer_append(out, &byte, 1))
            return false;
    }
    return true;
}
