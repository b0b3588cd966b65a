/* The primitives of simd.h for NEON. */
#ifndef SIMD_NEON_H
#define SIMD_NEON_H

#include <arm_neon.h>
#include <stdbool.h>

#include "simd/generic.h"

typedef uint8x16x2_t simd32;
typedef uint8x16_t simd_lane;

/* NEON has no movemask. Each byte that is all ones is reduced to the bit for its position, and
 * three pairwise additions then combine each eight bytes into one. */
HOT_INLINE uint32_t mask_of_lanes(uint8x16_t low, uint8x16_t high)
{
    const uint8x16_t places = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t sums = vpaddq_u8(vandq_u8(low, places), vandq_u8(high, places));
    sums = vpaddq_u8(sums, sums);
    return vgetq_lane_u32(vreinterpretq_u32_u8(vpaddq_u8(sums, sums)), 0);
}

HOT_INLINE simd32 simd32_load(const char *bytes)
{
    return (simd32){{vld1q_u8((const uint8_t *)bytes), vld1q_u8((const uint8_t *)bytes + 16)}};
}

HOT_INLINE void simd32_store(char *out, simd32 data)
{
    vst1q_u8((uint8_t *)out, data.val[0]);
    vst1q_u8((uint8_t *)out + 16, data.val[1]);
}

HOT_INLINE uint32_t simd32_equal(simd32 data, char byte)
{
    uint8x16_t wanted = vdupq_n_u8((uint8_t)byte);
    return mask_of_lanes(vceqq_u8(data.val[0], wanted), vceqq_u8(data.val[1], wanted));
}

HOT_INLINE uint32_t simd32_below(simd32 data, uint8_t limit)
{
    uint8x16_t limits = vdupq_n_u8(limit);
    return mask_of_lanes(vcltq_u8(data.val[0], limits), vcltq_u8(data.val[1], limits));
}

HOT_INLINE uint32_t simd32_high(simd32 data)
{
    return ~simd32_below(data, 128);
}

HOT_INLINE uint32_t simd32_differ(simd32 a, simd32 b)
{
    return ~mask_of_lanes(vceqq_u8(a.val[0], b.val[0]), vceqq_u8(a.val[1], b.val[1]));
}

HOT_INLINE uint8x16_t lane_among(uint8x16_t lane, const byte_set set, uint8_t limit)
{
    uint8x16_t members = vqtbl1q_u8(vld1q_u8(set), vandq_u8(lane, vdupq_n_u8(15)));
    return vorrq_u8(vceqq_u8(members, lane), vcltq_u8(lane, vdupq_n_u8(limit)));
}

HOT_INLINE uint32_t simd32_among(simd32 data, const byte_set set, uint8_t limit)
{
    return mask_of_lanes(lane_among(data.val[0], set, limit), lane_among(data.val[1], set, limit));
}

#include "simd/halves.h"

HOT_INLINE simd_lane simd_lookup(const uint8_t table[16], simd_lane indices)
{
    return vqtbl1q_u8(vld1q_u8(table), indices);
}

HOT_INLINE simd_lane simd_excess(simd_lane lane, uint8_t limit)
{
    return vqsubq_u8(lane, vdupq_n_u8(limit));
}

HOT_INLINE bool simd_any(simd_lane lane)
{
    return vmaxvq_u8(lane) != 0;
}

#endif
