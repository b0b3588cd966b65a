/* The primitives of simd.h for AVX2. */
#ifndef SIMD_AVX2_H
#define SIMD_AVX2_H

#include "simd/x86.h"

#include "simd/halves.h"

typedef uint8_t simd_lane __attribute__((vector_size(32)));

typedef int64_t flag_lanes __attribute__((vector_size(32)));

HOT_INLINE unsigned simd_flags(flag_lanes flags)
{
    return (unsigned)_mm256_movemask_pd((__m256d)flags);
}

HOT_INLINE simd_lane simd_lookup(const uint8_t table[16], simd_lane indices)
{
    __m256i entries = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table));
    return (simd_lane)_mm256_shuffle_epi8(entries, (__m256i)indices);
}

HOT_INLINE simd_lane simd_excess(simd_lane lane, uint8_t limit)
{
    return (simd_lane)_mm256_subs_epu8((__m256i)lane, _mm256_set1_epi8((char)limit));
}

HOT_INLINE bool simd_any(simd_lane lane)
{
    return !_mm256_testz_si256((__m256i)lane, (__m256i)lane);
}

#endif
