/* Validates UTF-8 by the lookup method of Keiser and Lemire. Vectors only pass over what is
 * certainly valid: the plain function takes both ends, and places any fault. */
#include "base/text.h"
#include "simd/simd.h"

#if defined(KERNEL_IS_SCALAR)

size_t KERNEL(find_invalid_utf8)(rowmill_text text)
{
    return text_find_invalid_utf8(text);
}

#else

enum { STRIDE = 128, LOOK_BACK = 3 };

/* The ways in which a pair of bytes can be wrong. Each is a condition on the first byte's two
 * nibbles and the second's high one, so it is the bit that three tables have in common. */
enum {
    CUT_SHORT = 1,     /* C0..FF, then no continuation */
    NO_LEAD = 2,       /* 00..7F 80..BF */
    OVERLONG_2 = 4,    /* C0..C1 80..BF */
    OVERLONG_3 = 8,    /* E0 80..9F */
    SURROGATE = 16,    /* ED A0..BF */
    BAD_FOUR_LOW = 32, /* F0 or F5..FF, then 80..8F: overlong or too large */
    TOO_LARGE = 64,    /* F4..FF 90..BF */
    CONTINUES = 128,   /* 80..BF 80..BF: right only as the third or fourth byte */

    ANY_LOW = CUT_SHORT | NO_LEAD | CONTINUES,
    PAST_F4 = ANY_LOW | BAD_FOUR_LOW | TOO_LARGE,
    ANY_CONTINUATION = NO_LEAD | OVERLONG_2 | CONTINUES
};

/* clang-format off */
static const uint8_t BY_FIRST_HIGH[16] = {
    NO_LEAD, NO_LEAD, NO_LEAD, NO_LEAD, NO_LEAD, NO_LEAD, NO_LEAD, NO_LEAD,
    CONTINUES, CONTINUES, CONTINUES, CONTINUES,
    CUT_SHORT | OVERLONG_2, CUT_SHORT,
    CUT_SHORT | OVERLONG_3 | SURROGATE, CUT_SHORT | BAD_FOUR_LOW | TOO_LARGE};

static const uint8_t BY_FIRST_LOW[16] = {
    ANY_LOW | OVERLONG_2 | OVERLONG_3 | BAD_FOUR_LOW, ANY_LOW | OVERLONG_2, ANY_LOW, ANY_LOW,
    ANY_LOW | TOO_LARGE, PAST_F4, PAST_F4, PAST_F4,
    PAST_F4, PAST_F4, PAST_F4, PAST_F4, PAST_F4, PAST_F4 | SURROGATE, PAST_F4, PAST_F4};

static const uint8_t BY_SECOND_HIGH[16] = {
    CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT,
    ANY_CONTINUATION | OVERLONG_3 | BAD_FOUR_LOW, ANY_CONTINUATION | OVERLONG_3 | TOO_LARGE,
    ANY_CONTINUATION | SURROGATE | TOO_LARGE, ANY_CONTINUATION | SURROGATE | TOO_LARGE,
    CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT};
/* clang-format on */

HOT_INLINE simd_lane load_lane(const char *bytes)
{
    simd_lane lane;
    memcpy(&lane, bytes, sizeof lane);
    return lane;
}

/* Not 0 for each byte that cannot follow the three before it. */
HOT_INLINE simd_lane find_faults(const char *bytes)
{
    simd_lane first = load_lane(bytes - 1);
    simd_lane faults = simd_lookup(BY_FIRST_HIGH, first >> 4) &
                       simd_lookup(BY_FIRST_LOW, first & 15) &
                       simd_lookup(BY_SECOND_HIGH, load_lane(bytes) >> 4);
    /* The high bit is left in a lead of E0 or more two bytes back, or of F0 or more three back. */
    simd_lane must_continue = simd_excess(load_lane(bytes - 2), 0xE0 - 0x80) |
                              simd_excess(load_lane(bytes - 3), 0xF0 - 0x80);
    return faults ^ (must_continue & CONTINUES);
}

HOT_INLINE bool stride_is_valid(const char *bytes)
{
    simd_lane all = load_lane(bytes - LOOK_BACK);
    for (size_t at = 0; at < STRIDE; at += sizeof(simd_lane))
        all |= load_lane(bytes + at);
    if (LIKELY(!simd_any(all & 0x80)))
        return true;
    simd_lane faults = {0};
    for (size_t at = 0; at < STRIDE; at += sizeof(simd_lane))
        faults |= find_faults(bytes + at);
    return !simd_any(faults);
}

size_t KERNEL(find_invalid_utf8)(rowmill_text text)
{
    if (text.size < 2 * STRIDE)
        return text_find_invalid_utf8(text);
    /* Strides start at a cache line, so that most of their loads stay within one. */
    size_t start = LOOK_BACK + (-((uintptr_t)text.data + LOOK_BACK) & 63);
    size_t valid = text_find_invalid_utf8((rowmill_text){text.data, start + LOOK_BACK});
    if (valid < start)
        return valid;
    size_t at = start;
    while (text.size - at >= STRIDE && stride_is_valid(text.data + at))
        at += STRIDE;
    /* The last sequence may be unfinished: go back to its lead. */
    do
        at--;
    while ((text.data[at] & 0xC0) == 0x80);
    return at + text_find_invalid_utf8((rowmill_text){text.data + at, text.size - at});
}

#endif
