/* Validates UTF-8 by the lookup method of Keiser and Lemire. The vector code only skips text that
 * is certainly valid. The scalar function checks both ends of the text, and finds the exact
 * position of any error. */
#include "base/text.h"
#include "simd/simd.h"

#if defined(KERNEL_IS_SCALAR)

size_t KERNEL(find_invalid_utf8)(rowmill_text text)
{
    return text_find_invalid_utf8(text);
}

#else

enum { STRIDE = 64, LOOK_BACK = 3, RUN_STRIDES = 128, ASCII_STEP = 256 };

/* These are the ways in which a pair of bytes can be invalid. Each depends on three nibbles: both
 * of the first byte, and the high one of the second. Each nibble indexes a table, and an error's
 * bit is set in all three results only if the pair has that error. */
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

/* Returns a nonzero value for each byte that may not follow the three bytes before it. */
HOT_INLINE simd_lane find_errors(const char *bytes)
{
    simd_lane first = simd_lane_load(bytes - 1);
    simd_lane errors = simd_lookup(BY_FIRST_HIGH, first >> 4) &
                       simd_lookup(BY_FIRST_LOW, first & 15) &
                       simd_lookup(BY_SECOND_HIGH, simd_lane_load(bytes) >> 4);
    /* The high bit is set if this must be the third or fourth byte of a sequence, because the byte
     * two back is at least E0, or the byte three back is at least F0. */
    simd_lane must_continue = simd_excess(simd_lane_load(bytes - 2), 0xE0 - 0x80) |
                              simd_excess(simd_lane_load(bytes - 3), 0xF0 - 0x80);
    return errors ^ (must_continue & CONTINUES);
}

/* Whether these bytes are all ASCII, and so are those that they depend on. */
HOT_INLINE bool is_ascii(const char *bytes, size_t size)
{
    simd_lane all = simd_lane_load(bytes - LOOK_BACK);
    for (size_t at = 0; at < size; at += sizeof(simd_lane))
        all |= simd_lane_load(bytes + at);
    return !simd_any(all & 0x80);
}

/* In text with an accent here and there, a branch on each stride would often be mispredicted. So
 * the strides that need a check are first listed, without a branch. */
HOT_INLINE bool run_is_valid(const char *bytes, size_t size)
{
    const char *listed[RUN_STRIDES];
    size_t count = 0;
    for (const char *stride = bytes; stride < bytes + size; stride += STRIDE) {
        listed[count] = stride;
        count += !is_ascii(stride, STRIDE);
    }
    simd_lane errors = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t at = 0; at < STRIDE; at += sizeof(simd_lane))
            errors |= find_errors(listed[i] + at);
    }
    return !simd_any(errors);
}

/* Returns the size of the whole strides before the first error. Runs start short and double, so
 * that text with many errors, for which this is called again after each, takes linear time. */
HOT_INLINE size_t skip_valid_strides(const char *bytes, size_t size)
{
    size_t at = 0;
    for (size_t strides = 1;;) {
        while (size - at >= ASCII_STEP && is_ascii(bytes + at, ASCII_STEP))
            at += ASCII_STEP;
        strides = MIN(MIN(strides, RUN_STRIDES), (size - at) / STRIDE);
        if (strides > 0 && run_is_valid(bytes + at, strides * STRIDE)) {
            at += strides * STRIDE;
            strides *= 2;
        } else if (strides > 1) {
            strides = 1;
        } else {
            return at;
        }
    }
}

size_t KERNEL(find_invalid_utf8)(rowmill_text text)
{
    if (text.size < 4 * STRIDE)
        return text_find_invalid_utf8(text);
    /* Strides start at a cache line, so that most of their loads stay within one. */
    size_t start = LOOK_BACK + (-((uintptr_t)text.data + LOOK_BACK) & 63);
    size_t valid = text_find_invalid_utf8((rowmill_text){text.data, start + LOOK_BACK});
    if (valid < start)
        return valid;
    size_t at = start + skip_valid_strides(text.data + start, text.size - start);
    /* The last sequence may be incomplete, so the scalar check restarts at its first byte. */
    do
        at--;
    while ((text.data[at] & 0xC0) == 0x80);
    return at + text_find_invalid_utf8((rowmill_text){text.data + at, text.size - at});
}

#endif
