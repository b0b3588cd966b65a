/* Vector loops over text, which only *_kernel.c files may include. `quote` is the quote that closes
 * an attribute's value, or IN_CONTENT. `in_attribute` is passed separately so that it can be a
 * constant after inlining. */
#ifndef FORMATS_XML_TOKENIZER_TEXT_SIMD_H
#define FORMATS_XML_TOKENIZER_TEXT_SIMD_H

#include "simd/simd.h"
#include "table/column/buffers.h"

/* A stop is a byte that ends the text or may need decoding. In content, ">" is a stop because it
 * may complete "]]>". In an attribute, tabs and line ends are stops because they become spaces. */
static const byte_set STOPS_IN_CONTENT = {NOT_ZERO, MEMBER('<'), MEMBER('&'), MEMBER('>'),
                                          MEMBER('\r')};
static const byte_set STOPS_IN_DOUBLE_QUOTES = {MEMBER('<'), MEMBER('&'), MEMBER('"')};
static const byte_set STOPS_IN_SINGLE_QUOTES = {MEMBER('<'), MEMBER('&'), MEMBER('\'')};

/* Gives a bit for each stop. */
#define XML_STOPS(width, bytes, in_attribute, quote)                                         \
    (!(in_attribute)          ? simd##width##_among(bytes, STOPS_IN_CONTENT, 0)              \
     : LIKELY((quote) == '"') ? simd##width##_among(bytes, STOPS_IN_DOUBLE_QUOTES, '\r' + 1) \
                              : simd##width##_among(bytes, STOPS_IN_SINGLE_QUOTES, '\r' + 1))

/* Returns the first stop from `at` on, or `end`. */
HOT_INLINE const char *xml_find_stop(const char *at, const char *end, bool in_attribute, char quote)
{
    simd32 first = simd32_load(at);
    uint64_t stops = XML_STOPS(32, first, in_attribute, quote);
    if (LIKELY(stops != 0))
        return at + lowest_bit(stops);
    for (at += 32; at < end; at += 64) {
        simd64 bytes = simd64_load(at);
        stops = XML_STOPS(64, bytes, in_attribute, quote);
        if (stops != 0)
            return at + lowest_bit(stops);
    }
    return end;
}

/* The most common references: the byte that each stands for, its size, and what follows its "&". */
#define XML_EACH_ESCAPE(X)                                                      \
    X('<', 4, 'l', 't', ';', 0, 0), X('>', 4, 'g', 't', ';', 0, 0),             \
        X('&', 5, 'a', 'm', 'p', ';', 0), X('"', 6, 'q', 'u', 'o', 't', ';'),   \
        X('\'', 6, 'a', 'p', 'o', 's', ';'), X('\n', 5, '#', 'x', 'A', ';', 0), \
        X('\r', 5, '#', 'x', 'D', ';', 0), X('\t', 5, '#', 'x', '9', ';', 0),   \
        X('\n', 5, '#', '1', '0', ';', 0), X('\r', 5, '#', '1', '3', ';', 0),   \
        X('\'', 5, '#', '3', '9', ';', 0), X('"', 5, '#', '3', '4', ';', 0)

/* An entry in the table of those references. The table is indexed by a perfect hash of a
 * reference's first four bytes, so telling them apart takes no branch.
 *
 * Eight bytes of input match an entry if they equal `spelling` once the bits of `ignored` are set
 * in them. An unused entry would match eight zero bytes, but those hash to an entry that is in
 * use. */
typedef struct {
    uint64_t spelling;
    uint64_t ignored;
    uint64_t size;
    char byte;
} xml_escape;

#define ESCAPE_SLOT(word) ((uint32_t)((uint32_t)(word)*0x4EAC98D7U) >> 28)
#define ESCAPE_WORD(b, c, d, e, f) \
    ('&' | (b) << 8 | (c) << 16 | (d) << 24 | (uint64_t)(e) << 32 | (uint64_t)(f) << 40)
#define ESCAPE(byte, size, ...)                 \
    [ESCAPE_SLOT(ESCAPE_WORD(__VA_ARGS__))] = { \
        ESCAPE_WORD(__VA_ARGS__) | UINT64_MAX << 8 * (size), UINT64_MAX << 8 * (size), size, byte}

static const xml_escape XML_ESCAPES[16] = {XML_EACH_ESCAPE(ESCAPE)};

/* A buffer for decoded text. `size` may grow up to `room`, and COPY_SLACK more bytes after that
 * must be writable. */
typedef struct {
    char *data;
    size_t size;
    size_t room;
} xml_output;

#if defined(SIMD_COMPRESSES)

/* These tables hold the same references by column, under a hash that vectors can compute from the
 * three bytes after the "&". As above, zeros hash to an entry that is in use. */
#define LANE_SLOT(b, c, d) (((((b) + (c)) ^ (c)) + (d)) & 15)
#define FIRST_OF(byte, size, b, c, d, e, f) [LANE_SLOT(b, c, d)] = (b)
#define SECOND_OF(byte, size, b, c, d, e, f) [LANE_SLOT(b, c, d)] = (c)
#define THIRD_OF(byte, size, b, c, d, e, f) [LANE_SLOT(b, c, d)] = (d)
#define FOURTH_OF(byte, size, b, c, d, e, f) [LANE_SLOT(b, c, d)] = (e)
#define FIFTH_OF(byte, size, b, c, d, e, f) [LANE_SLOT(b, c, d)] = (f)
#define CHANGE_OF(byte, size, b, c, d, e, f) [LANE_SLOT(b, c, d)] = ((byte) ^ '&')

static const uint8_t ESCAPE_SPELLINGS[5][16] = {{XML_EACH_ESCAPE(FIRST_OF)},
                                                {XML_EACH_ESCAPE(SECOND_OF)},
                                                {XML_EACH_ESCAPE(THIRD_OF)},
                                                {XML_EACH_ESCAPE(FOURTH_OF)},
                                                {XML_EACH_ESCAPE(FIFTH_OF)}};
static const uint8_t ESCAPE_CHANGES[16] = {XML_EACH_ESCAPE(CHANGE_OF)};

/* The references that start in one lane. */
typedef struct {
    simd_lane decoded; /* The lane, with each "&" of theirs replaced by the byte that is meant. */
    uint64_t starts;
    uint64_t tails;   /* Their other bytes within the lane. Bits past its end mean nothing. */
    uint64_t overrun; /* Their bytes in the next lane. */
} lane_escapes;

HOT_INLINE lane_escapes find_escapes(const char *at)
{
    enum { WIDTH = sizeof(simd_lane) };
    simd_lane slots =
        LANE_SLOT(simd_lane_load(at + 1), simd_lane_load(at + 2), simd_lane_load(at + 3));
    simd_lane wrong = simd_lane_load(at) ^ '&';
    for (size_t i = 0; i < 3; i++)
        wrong |= simd_lane_load(at + 1 + i) ^ simd_lookup(ESCAPE_SPELLINGS[i], slots);
    simd_lane fourth = simd_lookup(ESCAPE_SPELLINGS[3], slots);
    simd_lane fifth = simd_lookup(ESCAPE_SPELLINGS[4], slots);
    simd_lane lacks_fourth = (simd_lane)(fourth == 0);
    simd_lane lacks_fifth = (simd_lane)(fifth == 0);
    wrong |= (simd_lane_load(at + 4) ^ fourth) & ~lacks_fourth;
    wrong |= (simd_lane_load(at + 5) ^ fifth) & ~lacks_fifth;
    simd_lane found = (simd_lane)(wrong == 0);

    /* References cannot overlap, so multiplying by 14 sets the three bits after each start. */
    uint64_t starts = simd_high(found);
    uint64_t fourths = simd_high(found & ~lacks_fourth);
    uint64_t fifths = simd_high(found & ~lacks_fifth);
    uint64_t tails = starts * 14 + fourths * 16 + fifths * 32;
    return (lane_escapes){
        .decoded = simd_lane_load(at) ^ (found & simd_lookup(ESCAPE_CHANGES, slots)),
        .starts = starts,
        .tails = tails,
        .overrun = WIDTH < 64
                       ? tails >> WIDTH % 64
                       : ((starts >> 56) * 14 + (fourths >> 56) * 16 + (fifths >> 56) * 32) >> 8};
}

/* Copies text to `out`, decoding the references in XML_ESCAPES. Returns the first stop that is not
 * such a reference, or `end`, or the position at which less than 64 bytes of room were left. A loop
 * over the references would mispredict in every lane, so all are decoded at once. */
HOT_INLINE const char *xml_unescape(const char *at, const char *end, bool in_attribute, char quote,
                                    xml_output *out)
{
    enum { WIDTH = sizeof(simd_lane), PLAIN_LANES_TO_SKIP = 3 };
    char *data = out->data;
    size_t room = out->room;
    size_t size = out->size;
    uint64_t overrun = 0;
    for (unsigned plain_lanes = 0; at < end && size + 64 <= room; at += WIDTH) {
        simd_lane lane = simd_lane_load(at);
        uint64_t stops = XML_STOPS(_lane, lane, in_attribute, quote);
        /* Where references are dense, a branch on a single lane would be mispredicted too. */
        plain_lanes = (plain_lanes + 1) * (stops == 0);
        if (plain_lanes >= PLAIN_LANES_TO_SKIP) {
            memcpy(data + size, &lane, WIDTH);
            size += WIDTH;
            continue;
        }
        lane_escapes escapes = find_escapes(at);
        uint64_t kept = ~(escapes.tails | overrun) & low_bits(WIDTH);
        simd_compress(data + size, escapes.decoded, kept);
        stops &= ~escapes.starts;
        if (stops != 0) {
            out->size = size + count_bits(kept & low_bits(lowest_bit(stops)));
            return at + lowest_bit(stops);
        }
        size += count_bits(kept);
        overrun = escapes.overrun;
    }
    out->size = size;
    return MIN(at + count_bits(overrun), end);
}

#else

HOT_INLINE const char *xml_unescape(const char *at, const char *end, bool in_attribute, char quote,
                                    xml_output *out)
{
    char *data = out->data;
    size_t room = out->room;
    size_t size = out->size;
    while (at < end && size + 64 <= room) {
        const char *base = at;
        simd64 bytes = simd64_load(base);
        simd64_store(data + size, bytes);
        uint64_t stops = XML_STOPS(64, bytes, in_attribute, quote);
        for (; stops != 0; stops &= stops - 1) {
            const char *stop = base + lowest_bit(stops);
            uint64_t word = load_word(stop);
            const xml_escape *escape = &XML_ESCAPES[ESCAPE_SLOT(word)];
            size += (size_t)(stop - at);
            if ((word | escape->ignored) != escape->spelling) {
                out->size = size;
                return stop;
            }
            at = stop + escape->size;
            data[size++] = escape->byte;
            simd64_store(data + size, simd64_load(at));
        }
        const char *next = MAX(at, base + 64);
        size += (size_t)(next - at);
        at = next;
    }
    out->size = size;
    return MIN(at, end);
}

#endif

/* Returns the mask of the most common references that start in the first 59 bytes. */
HOT_INLINE uint64_t xml_common_escapes(simd64 bytes)
{
#define IS(byte, offset) (simd64_equal(bytes, byte) >> (offset))
    return IS('&', 0) & (((IS('l', 1) | IS('g', 1)) & IS('t', 2) & IS(';', 3)) |
                         (IS('a', 1) & IS('m', 2) & IS('p', 3) & IS(';', 4)) |
                         (IS('#', 1) & IS('x', 2) & IS('A', 3) & IS(';', 4)) |
                         (IS('q', 1) & IS('u', 2) & IS('o', 3) & IS('t', 4) & IS(';', 5)));
#undef IS
}

/* Returns the first stop that is not a reference in XML_ESCAPES, or `end`. A loop over the
 * references would mispredict in every block, so the common ones are recognized all at once. */
HOT_INLINE const char *xml_skip_escapes(const char *at, const char *end, bool in_attribute,
                                        char quote)
{
    enum { STEP = 59 };
    for (; at < end; at += STEP) {
        simd64 bytes = simd64_load(at);
        uint64_t stops = XML_STOPS(64, bytes, in_attribute, quote) & ~xml_common_escapes(bytes);
        for (stops &= low_bits(STEP); stops != 0; stops &= stops - 1) {
            uint64_t word = load_word(at + lowest_bit(stops));
            const xml_escape *escape = &XML_ESCAPES[ESCAPE_SLOT(word)];
            if ((word | escape->ignored) != escape->spelling)
                return at + lowest_bit(stops);
        }
    }
    return end;
}

#endif
