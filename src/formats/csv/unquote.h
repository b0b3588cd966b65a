/* The value of a well-formed quoted field without escapes. For *_kernel.c files. */
#ifndef FORMATS_CSV_UNQUOTE_H
#define FORMATS_CSV_UNQUOTE_H

#include "simd/simd.h"

HOT_INLINE rowmill_text inside_quotes(rowmill_text field)
{
    return (rowmill_text){field.data + 1, field.size - 2};
}

/* Copies the inside of a quoted field, halving its doubled quotes. Writes up to 64 bytes more. */
HOT_INLINE size_t copy_unquoted(char *out, rowmill_text text, char quote)
{
    const char *at = text.data, *end = text.data + text.size;
    char *start = out;
    for (;;) {
        simd64 data = simd64_load(at);
        simd64_store(out, data);
        size_t left = (size_t)(end - at), plain = first_bit(simd64_equal(data, quote));
        /* At the latest, that is the closing quote. */
        if (plain == left)
            return (size_t)(out - start) + left;
        if (LIKELY(plain == 64)) {
            at += 64;
            out += 64;
        } else {
            at += plain + 2;
            out += plain + 1;
        }
    }
}

#endif
