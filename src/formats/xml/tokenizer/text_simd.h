/* Vector loops over text, which only *_kernel.c files may include. `quote` is the quote that closes
 * an attribute's value, or IN_CONTENT. `in_attribute` is passed separately so that it can be a
 * constant after inlining. */
#ifndef FORMATS_XML_TOKENIZER_TEXT_SIMD_H
#define FORMATS_XML_TOKENIZER_TEXT_SIMD_H

#include "simd/simd.h"
#include "table/column/buffers.h"

/* Gives a bit for each stop, which is a byte that ends the text or may need decoding. In content,
 * ">" is a stop because it may complete "]]>". In an attribute, tabs and line ends are stops
 * because they become spaces. */
#define XML_STOPS(width, bytes, in_attribute, quote)                                            \
    (simd##width##_equal(bytes, '<') | simd##width##_equal(bytes, '&') |                        \
     ((in_attribute) ? simd##width##_equal(bytes, quote) | simd##width##_below(bytes, '\r' + 1) \
                     : simd##width##_equal(bytes, '>') | simd##width##_equal(bytes, '\r')))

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

/* An entry in the table of the most common references. The table is indexed by a perfect hash of a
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

static const xml_escape XML_ESCAPES[16] = {
    ESCAPE('<', 4, 'l', 't', ';', 0, 0),      ESCAPE('>', 4, 'g', 't', ';', 0, 0),
    ESCAPE('&', 5, 'a', 'm', 'p', ';', 0),    ESCAPE('"', 6, 'q', 'u', 'o', 't', ';'),
    ESCAPE('\'', 6, 'a', 'p', 'o', 's', ';'), ESCAPE('\n', 5, '#', 'x', 'A', ';', 0),
    ESCAPE('\r', 5, '#', 'x', 'D', ';', 0),   ESCAPE('\t', 5, '#', 'x', '9', ';', 0),
    ESCAPE('\n', 5, '#', '1', '0', ';', 0),   ESCAPE('\r', 5, '#', '1', '3', ';', 0),
    ESCAPE('\'', 5, '#', '3', '9', ';', 0),   ESCAPE('"', 5, '#', '3', '4', ';', 0),
};

/* A buffer for decoded text. `size` may grow up to `room`, and COPY_SLACK more bytes after that
 * must be writable. */
typedef struct {
    char *data;
    size_t size;
    size_t room;
} xml_output;

/* Copies text to `out`, decoding the references in XML_ESCAPES. Returns the first stop that is not
 * such a reference, or `end`, or the position at which less than 64 bytes of room were left. */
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
