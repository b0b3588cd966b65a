#include "simd/simd.h"

/* Counts every CR, and every LF that does not follow a CR. A CRLF thus counts once, without looking
 * ahead into the next block. */
HOT_INLINE unsigned count_in_block(const char *bytes, uint64_t *follows_return)
{
    simd64 block = simd64_load(bytes);
    uint64_t returns = simd64_equal(block, '\r');
    uint64_t lone_feeds = simd64_equal(block, '\n') & ~(returns << 1 | *follows_return);
    *follows_return = returns >> 63;
    return count_bits(returns | lone_feeds);
}

int64_t KERNEL(count_line_ends)(rowmill_text text)
{
    int64_t count = 0;
    uint64_t follows_return = 0;
    size_t at = 0;
    for (; text.size - at >= 64; at += 64)
        count += count_in_block(text.data + at, &follows_return);
    if (at == text.size)
        return count;
    char tail[64] = {0};
    memcpy(tail, text.data + at, text.size - at);
    return count + count_in_block(tail, &follows_return);
}
