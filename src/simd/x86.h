/* The primitives of simd.h that AVX2 and AVX-512 share. */
#ifndef SIMD_X86_H
#define SIMD_X86_H

#include <immintrin.h>
#include <stdbool.h>

#include "base/compiler.h"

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

/* A carry-less multiplication by all ones XORs each bit into all the bits above it. */
HOT_INLINE uint64_t simd_prefix_xor(uint64_t mask)
{
    __m128i bits = _mm_cvtsi64_si128((long long)mask);
    return (uint64_t)_mm_cvtsi128_si64(_mm_clmulepi64_si128(bits, _mm_set1_epi8(-1), 0));
}

#endif
