/* The primitives of simd.h in portable C, eight bytes to a word. */
#ifndef SIMD_SCALAR_H
#define SIMD_SCALAR_H

#include "simd/generic.h"

typedef struct {
    uint64_t words[4];
} simd32;

HOT_INLINE uint64_t every_byte(uint8_t byte)
{
    return byte * UINT64_C(0x0101010101010101);
}

HOT_INLINE simd32 simd32_load(const char *bytes)
{
    simd32 data;
    memcpy(&data, bytes, sizeof data);
    return data;
}

HOT_INLINE void simd32_store(char *out, simd32 data)
{
    memcpy(out, &data, sizeof data);
}

/* The multiplication moves bit 8i + 7 to bit 56 + i. No two of its partial products share a bit, so
 * nothing carries. */
HOT_INLINE uint32_t simd32_high(simd32 data)
{
    uint32_t mask = 0;
    for (unsigned i = 0; i < 4; i++)
        mask |= (uint32_t)((data.words[i] & every_byte(0x80)) * 0x0002040810204081U >> 56) << 8 * i;
    return mask;
}

/* Adding 128 - limit to a byte's low seven bits sets its high bit if the byte is at least the
 * limit. */
HOT_INLINE uint32_t simd32_below(simd32 data, uint8_t limit)
{
    for (unsigned i = 0; i < 4; i++)
        data.words[i] |= (data.words[i] & every_byte(0x7F)) + every_byte((uint8_t)(128 - limit));
    return ~simd32_high(data);
}

HOT_INLINE uint32_t simd32_differ(simd32 a, simd32 b)
{
    for (unsigned i = 0; i < 4; i++)
        a.words[i] ^= b.words[i];
    return ~simd32_below(a, 1);
}

HOT_INLINE uint32_t simd32_equal(simd32 data, char byte)
{
    uint64_t word = every_byte((uint8_t)byte);
    return ~simd32_differ(data, (simd32){{word, word, word, word}});
}

HOT_INLINE uint32_t simd32_among(simd32 data, const byte_set set, uint8_t limit)
{
    uint32_t mask = limit > 0 ? simd32_below(data, limit) : 0;
#pragma GCC unroll 16
    for (unsigned i = 0; i < 16; i++) {
        if (set[i] % 16 == i && set[i] >= limit)
            mask |= simd32_equal(data, (char)set[i]);
    }
    return mask;
}

#include "simd/halves.h"

#endif
