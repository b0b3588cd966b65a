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

HOT_INLINE void simd64_store(char *out, simd64 data)
{
    _mm512_storeu_si512(out, data);
}

HOT_INLINE uint64_t simd64_equal(simd64 data, char byte)
{
    return _mm512_cmpeq_epi8_mask(data, _mm512_set1_epi8(byte));
}

HOT_INLINE uint64_t simd64_below(simd64 data, uint8_t limit)
{
    return _mm512_cmplt_epu8_mask(data, _mm512_set1_epi8((char)limit));
}

HOT_INLINE uint64_t simd64_among(simd64 data, const byte_set set, uint8_t limit)
{
    __m512i members = _mm512_broadcast_i32x4(_mm_loadu_si128((const void *)set));
    uint64_t found = _mm512_cmpeq_epi8_mask(_mm512_shuffle_epi8(members, data), data);
    return limit > 0 ? found | simd64_below(data, limit) : found;
}

HOT_INLINE uint64_t simd64_high(simd64 data)
{
    return _mm512_movepi8_mask(data);
}

HOT_INLINE uint64_t simd64_differ(simd64 a, simd64 b)
{
    return _mm512_cmpneq_epi8_mask(a, b);
}

HOT_INLINE void store_widened(uint16_t *out, __m256i places, uint16_t base)
{
    __m512i wide = _mm512_cvtepu8_epi16(places);
    _mm512_storeu_si512(out, _mm512_add_epi16(wide, _mm512_set1_epi16((short)base)));
}

/* Implements simd_list_bits, by compressing the byte indices 0 to 63 under the mask. */
HOT_INLINE void compress_places(uint16_t *out, uint64_t mask, uint16_t base)
{
    const __m512i all = _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928,
                                         0x2726252423222120, 0x1F1E1D1C1B1A1918, 0x1716151413121110,
                                         0x0F0E0D0C0B0A0908, 0x0706050403020100);
    __m512i places = _mm512_mask_compress_epi8(all, mask, all);
    store_widened(out, _mm512_castsi512_si256(places), base);
    if (__builtin_popcountll(mask) > 32)
        store_widened(out + 32, _mm512_extracti64x4_epi64(places, 1), base);
}

typedef int64_t flag_lanes __attribute__((vector_size(64)));

HOT_INLINE unsigned simd_flags(flag_lanes flags)
{
    return _mm512_movepi64_mask((__m512i)flags);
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

HOT_INLINE uint64_t simd_high(simd_lane lane)
{
    return simd64_high((simd64)lane);
}

HOT_INLINE uint64_t simd_lane_among(simd_lane lane, const byte_set set, uint8_t limit)
{
    return simd64_among((simd64)lane, set, limit);
}

/* Compressing straight into memory is very slow on Zen 4. */
HOT_INLINE void simd_compress(char *out, simd_lane lane, uint64_t mask)
{
    simd64_store(out, _mm512_mask_compress_epi8((simd64)lane, mask, (simd64)lane));
}

#endif
