/* Builds a csv_index. Only *_kernel.c files may include this header.
 *
 * The text is classified in blocks of 64 bytes. Each class of byte becomes a 64-bit mask, in which
 * bit i stands for byte i, so quotes are resolved without a branch for each byte. The indexer
 * handles only ordinary records. It stops before a record that has an escape, may be a comment, has
 * text after a closing quote or may fail a check of quoting.h, and leaves that record to the slow
 * path. */
#ifndef FORMATS_CSV_INDEXER_H
#define FORMATS_CSV_INDEXER_H

#include "formats/csv/format.h"
#include "formats/csv/index.h"
#include "simd/simd.h"

/* What the next block needs to know about the last byte of this one. Each member is 0 or 1, except
 * `in_quotes`, which is 0 or all ones. */
typedef struct {
    uint64_t in_quotes;
    uint64_t after_separator;
    uint64_t after_closing;
    uint64_t after_return;
    uint64_t after_line;
} block_carry;

typedef struct {
    uint64_t quotes;
    uint64_t field_ends;
    uint64_t row_ends;
    uint64_t gaps;    /* The delimiters and line ends outside quotes, with the LF of a CRLF. */
    uint64_t unusual; /* Bytes that send their record to the slow path. */
} block_masks;

/* What a loop over blocks must look for besides delimiters, line ends and quotes. Callers pass
 * constants, so that the usual files get loops of their own. */
typedef struct {
    bool has_extras;     /* The dialect has escapes or comments, or has no quote character. */
    bool checks_lines;   /* A line end within quotes sends its record to the slow path. */
    bool splits_at_tabs; /* A tab is a delimiter too, as the dialect is CSV_WHITESPACE. */
} index_mode;

/* Whether csv_find_stray_quote could report a record because of the stray quote at `at`. */
static inline bool is_suspect_quote(const csv_format *format, const char *at)
{
    return format->checks.uses_quoting || csv_may_end_field(&format->dialect, at[1]);
}

/* Returns the mask of the bytes within quotes, including each opening quote.
 *
 * The prefix XOR of the quotes assumes that every quote opens or closes a field. That also works
 * for a doubled quote, which closes and opens again. But a quote that would open in the middle of a
 * field, as in 3" nail, is plain text. Dropping it flips the meaning of every later quote, so the
 * loop drops the first such quote and tries again. */
HOT_INLINE uint64_t find_quoted(const csv_format *format, const char *bytes, block_masks *masks,
                                uint64_t separators, block_carry *carry)
{
    uint64_t quotes = masks->quotes, quoted, closing;
    for (;;) {
        quoted = simd_prefix_xor(quotes) ^ carry->in_quotes;
        closing = quotes & ~quoted;
        uint64_t may_open =
            (separators | closing) << 1 | carry->after_separator | carry->after_closing;
        uint64_t strays = quotes & quoted & ~may_open;
        if (LIKELY(strays == 0))
            break;
        uint64_t first = strays & -strays;
        quotes ^= first;
        if (is_suspect_quote(format, bytes + lowest_bit(first)))
            masks->unusual |= first;
    }
    masks->unusual |= (closing << 1 | carry->after_closing) & ~(separators | quotes);
    carry->after_closing = closing >> 63;
    carry->in_quotes = -(quoted >> 63);
    return quoted;
}

HOT_INLINE uint64_t find_char(simd64 data, int character)
{
    return character == CSV_NO_CHAR ? 0 : simd64_equal(data, (char)character);
}

/* Classifies one block. `dialect` is a copy of the format's, which the compiler can keep in
 * registers. `has_quotes` stays set once a quote has been seen, because testing each block
 * for quotes would be a badly predicted branch. */
HOT_INLINE block_masks classify(const csv_format *format, const csv_dialect *dialect,
                                index_mode mode, const char *bytes, block_carry *carry,
                                bool *has_quotes)
{
    simd64 data = simd64_load(bytes);
    uint64_t feeds = simd64_equal(data, '\n'), returns = simd64_equal(data, '\r');
    uint64_t lines = feeds | returns;
    uint64_t separators = lines | simd64_equal(data, dialect->delimiter);
    if (mode.splits_at_tabs)
        separators |= simd64_equal(data, '\t');
    block_masks masks = {.gaps = separators,
                         .quotes = mode.has_extras ? find_char(data, dialect->quote)
                                                   : simd64_equal(data, (char)dialect->quote)};
    uint64_t ignored = feeds & (returns << 1 | carry->after_return);
    *has_quotes |= masks.quotes != 0;
    if (*has_quotes) {
        uint64_t quoted = find_quoted(format, bytes, &masks, separators, carry);
        ignored |= quoted;
        masks.gaps &= ~quoted;
        if (mode.checks_lines)
            masks.unusual |= quoted & lines;
    }
    if (mode.has_extras) {
        masks.unusual |= find_char(data, dialect->escape);
        if (dialect->comment_prefix.size > 0)
            masks.unusual |= simd64_equal(data, dialect->comment_prefix.data[0]) &
                             (lines << 1 | carry->after_line);
        /* In a dump an empty field is empty text, which only the slow path stores. */
        if (dialect->unescapes && !mode.splits_at_tabs)
            masks.unusual |= separators & ~ignored & (separators << 1 | carry->after_separator);
        carry->after_line = lines >> 63;
    }
    carry->after_return = returns >> 63;
    carry->after_separator = separators >> 63;
    masks.field_ends = separators & ~ignored;
    masks.row_ends = lines & ~ignored;
    return masks;
}

/* Appends an entry for each row that ends in the block, and returns the new end of the list. Most
 * blocks end one row or none, so the first entry is written without a branch and is kept only if
 * there is a row. */
HOT_INLINE uint16_t *list_rows(uint16_t *out, block_masks masks, size_t bounds_before)
{
    uint64_t row_ends = masks.row_ends;
    do {
        uint64_t through_end = row_ends ^ (row_ends - 1);
        *out = (uint16_t)(bounds_before + count_bits(masks.field_ends & through_end));
        out += row_ends != 0;
        row_ends &= row_ends - 1;
    } while (UNLIKELY(row_ends != 0));
    return out;
}

HOT_INLINE void build_index_as(csv_index *index, const csv_format *format, index_mode mode,
                               rowmill_text text, size_t enough)
{
    csv_dialect dialect = format->dialect;
    block_carry carry = {.after_separator = 1, .after_line = 1};
    size_t size = MIN(text.size, CSV_INDEX_MAX_BYTES), listed = 0;
    uint16_t *rows = index->rows;
    bool has_quotes = false;
    index->bounds[0] = 0;
    for (size_t at = 0; at < size; at += 64) {
        block_masks masks = classify(format, &dialect, mode, text.data + at, &carry, &has_quotes);
        if (UNLIKELY(masks.unusual != 0)) {
            masks.row_ends &= low_bits(lowest_bit(masks.unusual));
            size = 0;
        }
        simd_list_bits(index->bounds + listed + 1, masks.field_ends, (uint16_t)(at + 1));
        rows = list_rows(rows, masks, listed);
        listed += count_bits(masks.field_ends);
        if (rows >= index->rows + CSV_INDEX_MAX_ROWS ||
            (UNLIKELY(at + 64 >= enough) && masks.row_ends != 0))
            break;
    }
    index->row_count = MIN((size_t)(rows - index->rows), CSV_INDEX_MAX_ROWS);
    index->has_quotes = has_quotes;
}

/* Indexes whole rows from the start of `text`, after which ROWMILL_PADDING bytes must be readable.
 * It stops when the rows cover `enough` bytes, when the index is full, or before an unusual row.
 * The index may end up with no rows. */
static inline void build_index(csv_index *index, const csv_format *format, rowmill_text text,
                               size_t enough)
{
    const csv_dialect *dialect = &format->dialect;
    if (dialect->quote == CSV_NO_CHAR || dialect->escape != CSV_NO_CHAR ||
        dialect->comment_prefix.size > 0)
        build_index_as(
            index, format,
            (index_mode){.has_extras = true, .checks_lines = format->checks.swallowed_rows}, text,
            enough);
    else if (format->checks.swallowed_rows)
        build_index_as(index, format, (index_mode){.checks_lines = true}, text, enough);
    else
        build_index_as(index, format, (index_mode){0}, text, enough);
}

#endif
