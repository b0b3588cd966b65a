/* These loops are plain enough for the compiler to vectorise for each instruction set. */
#include "write/parquet/encoding/bits.h"
#include "write/parquet/encoding/integers.h"
#include "write/parquet/encoding/varint.h"

/* Values are packed in groups of eight. A run pays for its header if it saves this many bits. */
enum { GROUP = 8, MIN_RUN_BITS = 48 };

/* DuckDB unpacks 32 values at a time, but only one at a time from where one of its vectors has
 * ended inside a byte until the next header. So headers come often. */
enum { MAX_PACKED = 256 };

HOT_INLINE key_range find_range_in_order(const uint64_t *words, size_t count, word_order order)
{
    /* Several ranges are kept, so that a comparison does not wait for the one before it. */
    enum { LANES = 16 };
    int64_t lows[LANES];
    int64_t highs[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        lows[lane] = INT64_MAX;
        highs[lane] = INT64_MIN;
    }
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
#pragma GCC unroll 1
        for (size_t lane = 0; lane < LANES; lane++) {
            int64_t key = order_key(order, words[i + lane]);
            lows[lane] = MIN(lows[lane], key);
            highs[lane] = MAX(highs[lane], key);
        }
    }
    key_range range = {INT64_MAX, INT64_MIN};
    for (size_t lane = 0; lane < LANES; lane++)
        range = (key_range){MIN(range.min, lows[lane]), MAX(range.max, highs[lane])};
    for (; i < count; i++) {
        int64_t key = order_key(order, words[i]);
        range = (key_range){MIN(range.min, key), MAX(range.max, key)};
    }
    return range;
}

key_range KERNEL(find_key_range)(const uint64_t *words, size_t count, word_order order)
{
    if (order == ORDER_SIGNED)
        return find_range_in_order(words, count, ORDER_SIGNED);
    if (order == ORDER_UNSIGNED)
        return find_range_in_order(words, count, ORDER_UNSIGNED);
    return find_range_in_order(words, count, ORDER_FLOAT);
}

void KERNEL(subtract_base)(const uint64_t *words, size_t count, uint64_t base, uint16_t *offsets)
{
    for (size_t i = 0; i < count; i++)
        offsets[i] = (uint16_t)(words[i] - base);
}

HOT_INLINE uint64_t join_pair(const uint32_t *ids, unsigned width)
{
    return ids[0] | (uint64_t)ids[1] << width;
}

HOT_INLINE uint64_t join_four(const uint32_t *ids, unsigned width)
{
    return join_pair(ids, width) | join_pair(ids + 2, width) << 2 * width;
}

static char *pack_groups(const uint32_t *ids, size_t group_count, unsigned width, char *out)
{
    const uint32_t *end = ids + group_count * GROUP;
    if (width <= 8) {
        for (; ids < end; ids += GROUP, out += width) {
            uint64_t word = join_four(ids, width) | join_four(ids + 4, width) << 4 * width;
            memcpy(out, &word, sizeof word);
        }
    } else if (width < 16) {
        for (; ids < end; ids += GROUP, out += width) {
            uint64_t second = join_four(ids + 4, width);
            uint64_t low = join_four(ids, width) | second << 4 * width;
            uint64_t high = second >> (64 - 4 * width);
            memcpy(out, &low, sizeof low);
            memcpy(out + sizeof low, &high, sizeof high);
        }
    } else {
        bit_writer writer = {.out = out};
        for (; ids < end; ids++)
            bits_put(&writer, *ids, width);
        out = writer.out;
    }
    return out;
}

/* Only the last values of a page may be fewer than a whole group. */
static char *write_packed(const uint32_t *ids, size_t count, unsigned width, char *out)
{
    for (; count > MAX_PACKED; ids += MAX_PACKED, count -= MAX_PACKED) {
        out = varint_write(out, MAX_PACKED / GROUP << 1 | 1);
        out = pack_groups(ids, MAX_PACKED / GROUP, width, out);
    }
    if (count == 0)
        return out;
    out = varint_write(out, (count + GROUP - 1) / GROUP << 1 | 1);
    out = pack_groups(ids, count / GROUP, width, out);
    if (count % GROUP == 0)
        return out;
    uint32_t last[GROUP] = {0};
    memcpy(last, ids + count / GROUP * GROUP, count % GROUP * sizeof *ids);
    return pack_groups(last, 1, width, out);
}

HOT_INLINE bool is_group_of(const uint32_t *ids, uint32_t id)
{
    uint64_t pair = id | (uint64_t)id << 32;
    return ((load_word(ids) ^ pair) | (load_word(ids + 2) ^ pair) | (load_word(ids + 4) ^ pair) |
            (load_word(ids + 6) ^ pair)) == 0;
}

size_t KERNEL(write_hybrid)(const uint32_t *ids, size_t count, unsigned width, char *out)
{
    const char *start = out;
    size_t written = 0;
    for (size_t at = 0; at + GROUP <= count;) {
        uint32_t id = ids[at];
        size_t end = at + GROUP;
        if (LIKELY(!is_group_of(ids + at, id))) {
            at = end;
            continue;
        }
        while (end + GROUP <= count && is_group_of(ids + end, id))
            end += GROUP;
        if ((end - at) * width >= MIN_RUN_BITS) {
            while (end < count && ids[end] == id)
                end++;
            out = write_packed(ids + written, at - written, width, out);
            out = varint_write(out, (end - at) << 1);
            memcpy(out, &id, sizeof id);
            out += (width + 7) / 8;
            written = end;
        }
        at = end;
    }
    return (size_t)(write_packed(ids + written, count - written, width, out) - start);
}
