/* Vector primitives for *_kernel.c files. Bit i of a mask is about byte i. Loads and stores need no
 * alignment, and touch all of their 32 or 64 bytes. Each instruction set's header defines:
 *
 *   simd64_load(bytes), simd64_store(out, data)
 *   simd64_equal(data, byte)       the mask of the bytes equal to `byte`
 *   simd64_below(data, limit)      of those below `limit`, unsigned; `limit` is at most 128
 *   simd64_high(data)              of those from 128 up
 *   simd64_differ(a, b)            of those that differ between two blocks
 *   simd64_among(data, set, limit) of those that are in a byte_set, or below `limit`
 *   simd32_...                     the same seven, for 32 bytes and 32-bit masks
 *   simd_prefix_xor(mask)          bit i is the parity of bits 0 to i
 *   flag_lanes                     a register of signed words, on which C's operators work
 *   simd_flags(flags)              a bit for each word, which is all zeros or all ones
 *
 * All but the scalar one also define simd_lane, one register of bytes on which C's operators work:
 *
 *   simd_lookup(table, indices)    table[index] for each byte, from a table of 16
 *   simd_excess(lane, limit)       how far each byte is above `limit`, or 0
 *   simd_any(lane)                 whether any byte is not 0
 *
 * AVX2 and AVX-512 define SIMD_COMPRESSES, and:
 *
 *   simd_high(lane)                the mask of the bytes from 128 up
 *   simd_lane_among(lane, ...)     as simd64_among
 *   simd_compress(out, lane, mask) stores the bytes in the mask side by side, and may touch a whole
 *                                  lane */
#ifndef SIMD_SIMD_H
#define SIMD_SIMD_H

#include "base/compiler.h"
#include "simd/kernel.h"

/* A set of ASCII bytes whose low four bits differ, which one table lookup can test. List its
 * members with MEMBER. The zero byte is one too, unless the list has NOT_ZERO. */
typedef uint8_t byte_set[16];
#define MEMBER(byte) [(byte) % 16] = (byte)
#define NOT_ZERO [0] = 1

#if defined(KERNEL_IS_AVX512)
#include "simd/avx512.h"
#elif defined(KERNEL_IS_AVX2)
#include "simd/avx2.h"
#elif defined(KERNEL_IS_NEON)
#include "simd/neon.h"
#else
#include "simd/scalar.h"
#endif

#if defined(KERNEL_IS_AVX512) || defined(KERNEL_IS_AVX2) || defined(KERNEL_IS_NEON)
HOT_INLINE simd_lane simd_lane_load(const char *bytes)
{
    simd_lane lane;
    memcpy(&lane, bytes, sizeof lane);
    return lane;
}
#endif

HOT_INLINE unsigned count_bits(uint64_t mask)
{
    return (unsigned)__builtin_popcountll(mask);
}

/* Returns the index of the lowest set bit, or 64 if there is none. */
HOT_INLINE unsigned first_bit(uint64_t mask)
{
#if defined(__BMI__)
    return (unsigned)_tzcnt_u64(mask);
#else
    return mask == 0 ? 64 : lowest_bit(mask);
#endif
}

/* Returns a mask of the lowest `count` bits, where `count` is from 0 to 64. */
HOT_INLINE uint64_t low_bits(size_t count)
{
#if defined(__BMI2__)
    return _bzhi_u64(UINT64_MAX, (unsigned)count);
#else
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
#endif
}

HOT_INLINE void list_some_bits(uint16_t *out, uint64_t *mask, uint16_t base, unsigned count)
{
    /* Volatile keeps the compiler from gathering the entries into a vector, which is slower. */
#pragma GCC unroll 12
    for (unsigned i = 0; i < count; i++, *mask &= *mask - 1)
        ((volatile uint16_t *)out)[i] = (uint16_t)(base + first_bit(*mask));
}

/* Writes `base` plus the index of each set bit, in order. It may write further meaningless entries,
 * up to 64 in all. */
HOT_INLINE void simd_list_bits(uint16_t *out, uint64_t mask, uint16_t base)
{
#if defined(KERNEL_IS_AVX512)
    compress_places(out, mask, base);
#else
    /* Writing a fixed number of entries at a time leaves few branches to predict, and the extra
     * entries do no harm. */
    list_some_bits(out, &mask, base, 4);
    for (out += 4; mask != 0; out += 12)
        list_some_bits(out, &mask, base, 12);
#endif
}

/* Returns whether the first `size` bytes, at most 64, are equal. It may read 64 bytes from both. */
HOT_INLINE bool simd64_same_start(const char *a, const char *b, size_t size)
{
    return (simd64_differ(simd64_load(a), simd64_load(b)) & low_bits(size)) == 0;
}

#endif
