/* The prefix xor of simd.h, for processors that may lack a carry-less multiply. */
#ifndef SIMD_SHIFTS_H
#define SIMD_SHIFTS_H

#include "base/compiler.h"

/* Each step doubles the run of lower bits that a bit has summed. */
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
