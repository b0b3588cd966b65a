/* Builds a csv_index of spans, for the dialects whose fields are not one byte apart. Only
 * *_kernel.c files may include this header.
 *
 * Indexing stops before any record that is blank, has the wrong width or is unusual in the ways
 * that indexer.h lists. */
#ifndef FORMATS_CSV_SPAN_INDEXER_H
#define FORMATS_CSV_SPAN_INDEXER_H

#include "formats/csv/indexer.h"

static inline size_t entries_per_row(const csv_format *format)
{
    return 2 * format->width + 1;
}

/* Ends a row whose entries run up to `last`, where the entry for its line end goes. */
HOT_INLINE void end_span_row(csv_index *index, size_t last, size_t line_end)
{
    index->bounds[last] = (uint16_t)(line_end + 1);
    index->rows[index->row_count++] = (uint16_t)last;
}

/* A field starts or ends wherever a byte is a gap and the one before it is not, or the reverse. */
static inline void index_words(csv_index *index, const csv_format *format, rowmill_text text,
                               size_t enough)
{
    csv_dialect dialect = format->dialect;
    const index_mode mode = {
        .has_extras = true, .checks_lines = format->checks.swallowed_rows, .splits_at_tabs = true};
    block_carry carry = {.after_separator = 1, .after_line = 1};
    uint64_t after_gap = 1;
    size_t listed = 1, step = entries_per_row(format);
    for (size_t at = 0; at < text.size; at += 64) {
        block_masks masks =
            classify(format, &dialect, mode, text.data + at, &carry, &index->has_quotes);
        uint64_t edges = masks.gaps ^ (masks.gaps << 1 | after_gap);
        after_gap = masks.gaps >> 63;
        uint64_t row_ends = masks.row_ends & low_bits(first_bit(masks.unusual));
        for (; row_ends != 0; row_ends &= row_ends - 1) {
            uint64_t in_row = edges & (row_ends ^ (row_ends - 1));
            edges ^= in_row;
            simd_list_bits(index->bounds + listed, in_row, (uint16_t)at);
            listed += count_bits(in_row);
            if (listed != (index->row_count + 1) * step || step == 1)
                return;
            /* The index wants the offset after each field's separator. */
            for (size_t end = listed + 2 - step; end < listed; end += 2)
                index->bounds[end]++;
            end_span_row(index, listed++, at + lowest_bit(row_ends));
            if (index->row_count == CSV_INDEX_MAX_ROWS || at >= enough)
                return;
        }
        if (masks.unusual != 0)
            return;
        simd_list_bits(index->bounds + listed, edges, (uint16_t)at);
        listed += count_bits(edges);
    }
}

typedef struct {
    const char *base; /* The text that offsets count from. */
    const char *start;
    const char *end;
    bool is_ascii;
} span_line;

/* Sets the end of a line. Returns false if it is not before `limit`, or an escape comes first. */
HOT_INLINE bool measure_line(span_line *line, const char *limit, int escape)
{
    line->is_ascii = true;
    for (const char *at = line->start; at < limit; at += 64) {
        simd64 data = simd64_load(at);
        unsigned size = first_bit(simd64_equal(data, '\n') | simd64_equal(data, '\r') |
                                  find_char(data, escape));
        line->is_ascii &= (simd64_high(data) & low_bits(size)) == 0;
        line->end = at + size;
        if (size < 64)
            return line->end < limit && csv_is_line_end(*line->end);
    }
    return false;
}

HOT_INLINE void list_span(uint16_t *out, const span_line *line, rowmill_text field)
{
    out[0] = (uint16_t)(field.data - line->base);
    out[1] = (uint16_t)(out[0] + field.size + 1);
}

HOT_INLINE rowmill_text trim_field(const char *start, const char *end)
{
    if (UNLIKELY(end - start > 32))
        return csv_trim_blanks(start, end);
    simd32 data = simd32_load(start);
    uint64_t filled = ~(uint64_t)(simd32_equal(data, ' ') | simd32_equal(data, '\t')) &
                      low_bits((size_t)(end - start));
    if (filled == 0)
        return (rowmill_text){start, 0};
    return text_between(start + lowest_bit(filled), start + 64 - __builtin_clzll(filled));
}

/* list_fixed and list_delimited write two entries for each field of a line. They return false if
 * the line needs the slow path. */

HOT_INLINE bool list_fixed(uint16_t *out, const csv_columns *columns, const span_line *line)
{
    const char *at = line->start;
    size_t filled = 0;
    for (size_t i = 0; i < columns->count; i++) {
        const char *start = at;
        if (columns->are_detected && i + 1 == columns->count)
            at = line->end;
        else if (LIKELY(line->is_ascii))
            at += MIN(columns->widths[i], (size_t)(line->end - at));
        else
            at = csv_skip_characters(at, line->end, columns->widths[i]);
        if (columns->are_detected && UNLIKELY(csv_cuts_word(start, at)))
            return false;
        rowmill_text field = trim_field(start, at);
        filled += field.size;
        list_span(out + 2 * i, line, field);
    }
    return filled > 0 && csv_skip_blanks(at, line->end) == line->end;
}

/* Returns the end of an unquoted field, or the first quote in it. */
HOT_INLINE const char *find_field_end(const csv_dialect *dialect, const char *at, const char *end)
{
    while (at < end) {
        simd64 data = simd64_load(at);
        unsigned size =
            first_bit(simd64_equal(data, dialect->delimiter) | find_char(data, dialect->quote));
        at += size;
        if (size == 64)
            continue;
        if (at >= end || *at == dialect->quote || csv_delimiter_at(dialect, at, end) > 0)
            break;
        at++;
    }
    return MIN(at, end);
}

HOT_INLINE bool list_delimited(uint16_t *out, const csv_format *format, const span_line *line,
                               bool *has_quotes)
{
    const csv_dialect *dialect = &format->dialect;
    const char *at = line->start;
    size_t filled = 0, gap = 0;
    for (size_t i = 0; i < format->width; i++) {
        const char *start = at;
        if (*at == dialect->quote) {
            *has_quotes = true;
            at = csv_find_closing_quote(dialect, at + 1, line->end) + 1;
        } else {
            at = find_field_end(dialect, at, line->end);
        }
        if (at > line->end || (at == start && dialect->unescapes))
            return false;
        filled += (size_t)(at - start);
        list_span(out + 2 * i, line, text_between(start, at));
        gap = csv_delimiter_at(dialect, at, line->end);
        at += gap;
        if (gap == 0 && i + 1 < format->width)
            return false;
    }
    return filled > 0 && at == line->end && (gap == 0 || format->has_trailing_delimiter);
}

static inline void index_lines(csv_index *index, const csv_format *format, rowmill_text text,
                               size_t enough)
{
    const csv_dialect *dialect = &format->dialect;
    const char *end = text.data + text.size;
    span_line line = {.base = text.data, .start = text.data};
    size_t step = entries_per_row(format);
    for (size_t listed = 0; listed + step <= CSV_INDEX_MAX_BYTES; listed += step) {
        if (!measure_line(&line, end, dialect->escape) ||
            (dialect->comment_prefix.size > 0 && *line.start == dialect->comment_prefix.data[0]))
            return;
        uint16_t *out = index->bounds + listed + 1;
        if (dialect->separation == CSV_FIXED
                ? !list_fixed(out, &dialect->columns, &line)
                : !list_delimited(out, format, &line, &index->has_quotes))
            return;
        size_t size = (size_t)(line.end - text.data);
        end_span_row(index, listed + step, size);
        if (index->row_count == CSV_INDEX_MAX_ROWS || size >= enough)
            return;
        line.start = csv_skip_line_end(line.end, end);
    }
}

/* This is build_index for an index of spans. */
static inline void build_span_index(csv_index *index, const csv_format *format, rowmill_text text,
                                    size_t enough)
{

    text.size = MIN(text.size, CSV_INDEX_MAX_BYTES);
    index->bounds[0] = 0;
    index->row_count = 0;
    index->has_quotes = false;
    if (format->dialect.separation == CSV_WHITESPACE)
        index_words(index, format, text, enough);
    else
        index_lines(index, format, text, enough);
}

#endif
