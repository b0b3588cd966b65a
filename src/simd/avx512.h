/* The primitives of simd.h for AVX-512. */
#ifndef SIMD_AVX512_H
#define SIMD_AVX512_H

#include "simd/x86.h"

typedef __m512i simd64;
typedef uint8_t simd_lane __attribute__((vector_size(64)));

HOT_INLINE simd64 simd64_load(const char *bytes)
{
    return _mm512_loadu_si512(bytes);
}

HOT_INLINE void simd64_store(char *out, simd64 block)
{
    _mm512_storeu_si512(out, block);
}

HOT_INLINE uint64_t simd64_equal(simd64 block, char byte)
{
    return _mm512_cmpeq_epi8_mask(block, _mm512_set1_epi8(byte));
}

HOT_INLINE uint64_t simd64_below(simd64 block, uint8_t limit)
{
    return _mm512_cmplt_epu8_mask(block, _mm512_set1_epi8((char)limit));
}

HOT_INLINE uint64_t simd64_high(simd64 block)
{
    return _mm512_movepi8_mask(block);
}

HOT_INLINE uint64_t simd64_differ(simd64 a, simd64 b)
{
    return _mm512_cmpneq_epi8_mask(a, b);
}

HOT_INLINE simd_lane simd_lookup(const uint8_t table[16], simd_lane indices)
{
    __m512i entries = _mm512_broadcast_i32x4(_mm_loadu_si128((const void *)table));
    return (simd_lane)_mm512_shuffle_epi8(entries, (__m512i)indices);
}

HOT_INLINE simd_lane simd_excess(simd_lane lane, uint8_t limit)
{
    return (simd_lane)_mm512_subs_epu8((__m512i)lane, _mm512_set1_epi8((char)limit));
}

HOT_INLINE bool simd_any(simd_lane lane)
{
    return _mm512_test_epi8_mask((__m512i)lane, (__m512i)lane) != 0;
}

#endif
