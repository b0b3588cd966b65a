/* The 64-byte primitives of simd.h, from the 32-byte ones, which must be defined first. */
#ifndef SIMD_HALVES_H
#define SIMD_HALVES_H

typedef struct {
    simd32 low;
    simd32 high;
} simd64;

HOT_INLINE simd64 simd64_load(const char *bytes)
{
    return (simd64){simd32_load(bytes), simd32_load(bytes + 32)};
}

HOT_INLINE void simd64_store(char *out, simd64 block)
{
    simd32_store(out, block.low);
    simd32_store(out + 32, block.high);
}

HOT_INLINE uint64_t simd64_equal(simd64 block, char byte)
{
    return simd32_equal(block.low, byte) | (uint64_t)simd32_equal(block.high, byte) << 32;
}

HOT_INLINE uint64_t simd64_below(simd64 block, uint8_t limit)
{
    return simd32_below(block.low, limit) | (uint64_t)simd32_below(block.high, limit) << 32;
}

HOT_INLINE uint64_t simd64_high(simd64 block)
{
    return simd32_high(block.low) | (uint64_t)simd32_high(block.high) << 32;
}

HOT_INLINE uint64_t simd64_differ(simd64 a, simd64 b)
{
    return simd32_differ(a.low, b.low) | (uint64_t)simd32_differ(a.high, b.high) << 32;
}

#endif
