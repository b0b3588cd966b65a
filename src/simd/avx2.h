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

HOT_INLINE uint64_t simd_high(simd_lane lane)
{
    return simd32_high((simd32)lane);
}

HOT_INLINE uint64_t simd_lane_among(simd_lane lane, const byte_set set, uint8_t limit)
{
    return simd32_among((simd32)lane, set, limit);
}

/* For each mask of eight bits, the indices of its set bits, one in each byte. The PEXT instruction
 * would need no table, but takes hundreds of cycles before Zen 3. */
#define PLACE(mask, bit) \
    ((uint64_t)((mask) >> (bit)&1) * (bit) << 8 * __builtin_popcount((mask) % (1U << (bit))))
#define PLACES_1(m) \
    PLACE(m, 1) | PLACE(m, 2) | PLACE(m, 3) | PLACE(m, 4) | PLACE(m, 5) | PLACE(m, 6) | PLACE(m, 7)
#define PLACES_4(m) PLACES_1(m), PLACES_1((m) + 1), PLACES_1((m) + 2), PLACES_1((m) + 3)
#define PLACES_16(m) PLACES_4(m), PLACES_4((m) + 4), PLACES_4((m) + 8), PLACES_4((m) + 12)
#define PLACES_64(m) PLACES_16(m), PLACES_16((m) + 16), PLACES_16((m) + 32), PLACES_16((m) + 48)
static const uint64_t BIT_PLACES[256] = {PLACES_64(0U), PLACES_64(64U), PLACES_64(128U),
                                         PLACES_64(192U)};

/* Compresses the low eight bytes, and returns the end of what it has kept. */
HOT_INLINE char *compress_eight(char *out, __m128i bytes, uint8_t mask)
{
    __m128i places = _mm_loadl_epi64((const void *)&BIT_PLACES[mask]);
    _mm_storel_epi64((void *)out, _mm_shuffle_epi8(bytes, places));
    return out + __builtin_popcountll(mask);
}

HOT_INLINE void simd_compress(char *out, simd_lane lane, uint64_t mask)
{
    __m128i low = _mm256_castsi256_si128((__m256i)lane);
    __m128i high = _mm256_extracti128_si256((__m256i)lane, 1);
    out = compress_eight(out, low, (uint8_t)mask);
    out = compress_eight(out, _mm_srli_si128(low, 8), (uint8_t)(mask >> 8));
    out = compress_eight(out, high, (uint8_t)(mask >> 16));
    compress_eight(out, _mm_srli_si128(high, 8), (uint8_t)(mask >> 24));
}

#endif
