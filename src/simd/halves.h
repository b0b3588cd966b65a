/* Builds the 64-byte primitives of simd.h from the 32-byte ones, which must be defined first. */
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

HOT_INLINE void simd64_store(char *out, simd64 data)
{
    simd32_store(out, data.low);
    simd32_store(out + 32, data.high);
}

HOT_INLINE uint64_t simd64_equal(simd64 data, char byte)
{
    return simd32_equal(data.low, byte) | (uint64_t)simd32_equal(data.high, byte) << 32;
}

HOT_INLINE uint64_t simd64_below(simd64 data, uint8_t limit)
{
    return simd32_below(data.low, limit) | (uint64_t)simd32_below(data.high, limit) << 32;
}

HOT_INLINE uint64_t simd64_among(simd64 data, const byte_set set, uint8_t limit)
{
    return simd32_among(data.low, set, limit) | (uint64_t)simd32_among(data.high, set, limit) << 32;
}

HOT_INLINE uint64_t simd64_high(simd64 data)
{
    return simd32_high(data.low) | (uint64_t)simd32_high(data.high) << 32;
}

HOT_INLINE uint64_t simd64_differ(simd64 a, simd64 b)
{
    return simd32_differ(a.low, b.low) | (uint64_t)simd32_differ(a.high, b.high) << 32;
}

#endif
