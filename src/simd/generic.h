/* The primitives of simd.h that NEON and the scalar kernel both leave to the compiler. */
#ifndef SIMD_GENERIC_H
#define SIMD_GENERIC_H

#include "base/compiler.h"

typedef int64_t flag_lanes __attribute__((vector_size(16)));

HOT_INLINE unsigned simd_flags(flag_lanes flags)
{
    return (unsigned)((flags[0] & 1) | (flags[1] & 2));
}

/* Each step doubles the number of lower bits that have been XORed into each bit. */
HOT_INLINE uint64_t simd_prefix_xor(uint64_t mask)
{
    mask ^= mask << 1;
    mask ^= mask << 2;
    mask ^= mask << 4;
    mask ^= mask << 8;
    mask ^= mask << 16;
    return mask ^ mask << 32;
}

#endif
