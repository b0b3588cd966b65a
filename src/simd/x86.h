/* The primitives of simd.h that AVX2 and AVX-512 share. */
#ifndef SIMD_X86_H
#define SIMD_X86_H

#include <immintrin.h>
#include <stdbool.h>

#include "base/compiler.h"

#define SIMD_COMPRESSES

typedef __m256i simd32;

HOT_INLINE simd32 simd32_load(const char *bytes)
{
    return _mm256_loadu_si256((const void *)bytes);
}

HOT_INLINE void simd32_store(char *out, simd32 data)
{
    _mm256_storeu_si256((void *)out, data);
}

HOT_INLINE uint32_t simd32_high(simd32 data)
{
    return (uint32_t)_mm256_movemask_epi8(data);
}

HOT_INLINE uint32_t simd32_equal(simd32 data, char byte)
{
    return simd32_high(_mm256_cmpeq_epi8(data, _mm256_set1_epi8(byte)));
}

/* A saturating addition of 128 - limit sets the high bit of every byte that is not below the
 * limit. */
HOT_INLINE uint32_t simd32_below(simd32 data, uint8_t limit)
{
    return ~simd32_high(_mm256_adds_epu8(data, _mm256_set1_epi8((char)(128 - limit))));
}

HOT_INLINE uint32_t simd32_differ(simd32 a, simd32 b)
{
    return ~simd32_high(_mm256_cmpeq_epi8(a, b));
}

/* The shuffle gives zero for a byte from 128 up, which so never matches. */
HOT_INLINE uint32_t simd32_among(simd32 data, const byte_set set, uint8_t limit)
{
    __m256i members = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)set));
    __m256i found = _mm256_cmpeq_epi8(_mm256_shuffle_epi8(members, data), data);
    if (limit > 0) {
        __m256i excess = _mm256_subs_epu8(data, _mm256_set1_epi8((char)(limit - 1)));
        found = _mm256_or_si256(found, _mm256_cmpeq_epi8(excess, _mm256_setzero_si256()));
    }
    return simd32_high(found);
}

/* A carry-less multiplication by all ones XORs each bit into all the bits above it. */
HOT_INLINE uint64_t simd_prefix_xor(uint64_t mask)
{
    __m128i bits = _mm_cvtsi64_si128((long long)mask);
    return (uint64_t)_mm_cvtsi128_si64(_mm_clmulepi64_si128(bits, _mm_set1_epi8(-1), 0));
}

#endif
