#include "write/parquet/encoding/levels.h"

#include "base/sparse_array.h"
#include "write/parquet/encoding/bits.h"
#include "write/parquet/encoding/varint.h"

/* The bits from `first` on, of which `count` are wanted. It reads no byte beyond those. */
HOT_INLINE uint64_t load_bits(const uint8_t *bitmap, int64_t first, int64_t count)
{
    uint64_t word = 0;
    if (LIKELY(count >= 64))
        word = load_word(bitmap + first / 8);
    else
        for (int64_t i = 0; i < MIN((first % 8 + count + 7) / 8, 8); i++)
            word |= (uint64_t)bitmap[first / 8 + i] << 8 * i;
    return word >> first % 8;
}

static bool split_run(level_run run, const uint8_t *validity, int64_t shift, uint16_t null_level,
                      level_runs *out)
{
    enum { STEP = 56 };
    int64_t end = run.position + run.count;
    int64_t start = run.position;
    uint64_t is_valid = load_bits(validity, start + shift, 1) & 1;
    const uint16_t definitions[2] = {null_level, LEVEL_PRESENT};
    for (int64_t at = start; at < end; at += STEP) {
        if (!ARRAY_RESERVE(out, STEP + 1))
            return false;
        /* A run ends wherever a bit differs from the one before it. */
        uint64_t bits = load_bits(validity, at + shift, end - at);
        uint64_t edges =
            (bits ^ (bits << 1 | is_valid)) & (((uint64_t)1 << MIN(end - at, STEP)) - 1);
        level_run *next = out->items + out->count;
        for (; edges != 0; edges &= edges - 1, is_valid ^= 1) {
            int64_t edge = at + lowest_bit(edges);
            *next++ =
                (level_run){start, (uint32_t)(edge - start), run.repetition, definitions[is_valid]};
            start = edge;
        }
        out->count = (size_t)(next - out->items);
    }
    return ARRAY_PUSH(
        out, (level_run){start, (uint32_t)(end - start), run.repetition, definitions[is_valid]});
}

bool levels_split(const level_runs *runs, const uint8_t *validity, int64_t shift,
                  uint16_t null_level, level_runs *out)
{
    out->count = 0;
    for (size_t i = 0; i < runs->count; i++) {
        level_run run = runs->items[i];
        if (run.definition == LEVEL_PRESENT ? !split_run(run, validity, shift, null_level, out)
                                            : !ARRAY_PUSH(out, run))
            return false;
    }
    return true;
}

/* Appends a run, or joins it to the last if it continues that. There must be room for it. */
HOT_INLINE void append_run(level_runs *out, level_run run)
{
    level_run *last = out->items + out->count - (out->count > 0);
    if (out->count > 0 && last->repetition == run.repetition &&
        last->definition == run.definition &&
        (run.definition != LEVEL_PRESENT || last->position + last->count == run.position) &&
        run.count <= UINT32_MAX - last->count)
        last->count += run.count;
    else if (run.count > 0)
        out->items[out->count++] = run;
}

bool levels_select(const level_runs *runs, sparse_entries entries, uint16_t null_level,
                   bool renumbers, level_runs *out)
{
    const int32_t *positions = entries.positions;
    int64_t next = -1;
    out->count = 0;
    for (size_t i = 0; i < runs->count; i++) {
        level_run run = runs->items[i];
        if (!ARRAY_RESERVE(out, 1))
            return false;
        if (run.definition != LEVEL_PRESENT) {
            append_run(out, run);
            continue;
        }
        int64_t at = run.position;
        int64_t end = at + run.count;
        if (next < 0)
            next = positions_count_below(positions, entries.count, at);
        for (; next < entries.count && positions[next] < end; next++) {
            if (positions[next] < at ||
                (entries.validity != NULL && !(entries.validity[next / 8] >> next % 8 & 1)))
                continue;
            if (!ARRAY_RESERVE(out, 3))
                return false;
            append_run(
                out, (level_run){0, (uint32_t)(positions[next] - at), run.repetition, null_level});
            at = positions[next];
            append_run(out, (level_run){renumbers ? next : at, 1, run.repetition, LEVEL_PRESENT});
            at++;
        }
        append_run(out, (level_run){0, (uint32_t)(end - at), run.repetition, null_level});
    }
    return true;
}

bool levels_expand(const level_runs *runs, arrow_offsets offsets, int64_t shift,
                   uint16_t empty_level, uint16_t repetition, level_runs *out)
{
    out->count = 0;
    for (size_t i = 0; i < runs->count; i++) {
        level_run run = runs->items[i];
        if (run.definition != LEVEL_PRESENT) {
            if (!ARRAY_PUSH(out, run))
                return false;
            continue;
        }
        if (!ARRAY_RESERVE(out, 2 * (size_t)run.count))
            return false;
        level_run *next = out->items + out->count;
        for (int64_t at = run.position + shift, end = at + run.count; at < end; at++) {
            int64_t first = offset_at(offsets, at);
            int64_t length = offset_at(offsets, at + 1) - first;
            next[0] =
                (level_run){first, 1, run.repetition, length > 0 ? LEVEL_PRESENT : empty_level};
            next[1] = (level_run){first + 1, (uint32_t)(length - 1), repetition, LEVEL_PRESENT};
            next += 1 + (length > 1);
        }
        out->count = (size_t)(next - out->items);
    }
    return true;
}

/* A run of up to this many bits is packed, by one multiplication. */
enum { MAX_PACKED_RUN_BITS = 48, PACKED_CAPACITY = 1024 };

/* Packed levels wait in `packed`, because their count comes before them. */
typedef struct {
    char *out;
    unsigned width;
    uint64_t ones; /* Level 1, repeated. */
    bit_writer bits;
    size_t packed_count;
    char *packed;
} level_encoder;

HOT_INLINE void pack_levels(level_encoder *encoder, uint16_t level, size_t count)
{
    unsigned bit_count = (unsigned)count * encoder->width;
    bits_put(&encoder->bits, encoder->ones * level & (((uint64_t)1 << bit_count) - 1), bit_count);
    encoder->packed_count += count;
}

HOT_INLINE void write_run(level_encoder *encoder, uint16_t level, size_t count)
{
    encoder->out = varint_write(encoder->out, count << 1);
    memcpy(encoder->out, &level, sizeof level);
    encoder->out += (encoder->width + 7) / 8;
}

/* Levels that do not fill a group of eight are written as runs. */
HOT_INLINE void write_packed(level_encoder *encoder)
{
    size_t group_count = encoder->packed_count / 8;
    if (group_count > 0) {
        encoder->out = varint_write(encoder->out, group_count << 1 | 1);
        encoder->out = mempcpy(encoder->out, encoder->packed, group_count * encoder->width);
    }
    for (size_t i = group_count * 8, end; i < encoder->packed_count; i = end) {
        uint64_t level = bits_get(encoder->packed, i, encoder->width);
        for (end = i + 1; end < encoder->packed_count; end++)
            if (bits_get(encoder->packed, end, encoder->width) != level)
                break;
        write_run(encoder, (uint16_t)level, end - i);
    }
    encoder->bits = (bit_writer){.out = encoder->packed};
    encoder->packed_count = 0;
}

HOT_INLINE void put_levels(level_encoder *encoder, uint16_t level, size_t count)
{
    if (count * encoder->width <= MAX_PACKED_RUN_BITS &&
        encoder->bits.out < encoder->packed + PACKED_CAPACITY) {
        pack_levels(encoder, level, count);
        return;
    }
    for (; count > 0 && encoder->packed_count % 8 != 0; count--)
        pack_levels(encoder, level, 1);
    write_packed(encoder);
    if (count > 0)
        write_run(encoder, level, count);
}

bool levels_encode(const level_runs *runs, level_kind kind, uint16_t max_level, byte_buffer *out)
{
    /* At worst a run adds its own header and level, seven packed levels, and their header. */
    enum { MAX_BYTES_PER_RUN = 32 };
    if (max_level == 0)
        return true;
    if (!buffer_reserve(out, (runs->count + 2) * MAX_BYTES_PER_RUN))
        return false;
    char packed[PACKED_CAPACITY + 4 * BITS_PADDING] = {0};
    level_encoder encoder = {.out = out->data + out->size,
                             .width = bit_width(max_level),
                             .bits = {.out = packed},
                             .packed = packed};
    for (unsigned at = 0; at < MAX_PACKED_RUN_BITS; at += encoder.width)
        encoder.ones |= (uint64_t)1 << at;

    uint16_t level = 0;
    size_t count = 0;
    for (size_t i = 0; i < runs->count; i++) {
        const level_run *run = &runs->items[i];
        uint16_t next =
            kind == REPETITION_LEVELS ? run->repetition : MIN(run->definition, max_level);
        if (next != level) {
            put_levels(&encoder, level, count);
            level = next;
            count = 0;
        }
        count += run->count;
    }
    put_levels(&encoder, level, count);
    write_packed(&encoder);
    out->size = (size_t)(encoder.out - out->data);
    return true;
}
