/* The fast path: indexes a stretch of rows, and then converts them field by field. */
#include "formats/csv/indexer.h"
#include "formats/csv/parser.h"

/* Copies the inside of a quoted field, halving its doubled quotes. Writes up to 64 bytes more. */
HOT_INLINE size_t copy_unquoted(char *out, rowmill_text text, char quote)
{
    const char *at = text.data, *end = text.data + text.size;
    char *start = out;
    for (;;) {
        simd64 data = simd64_load(at);
        simd64_store(out, data);
        size_t left = (size_t)(end - at), plain = first_bit(simd64_equal(data, quote));
        /* At the latest, that is the closing quote. */
        if (plain == left)
            return (size_t)(out - start) + left;
        if (LIKELY(plain == 64)) {
            at += 64;
            out += 64;
        } else {
            at += plain + 2;
            out += plain + 1;
        }
    }
}

/* Either stores the field's value and returns false, or leaves it in `text` to be put. */
HOT_INLINE bool unquote(rowmill_builder *builder, column *field, rowmill_text *text, char quote)
{
    *text = (rowmill_text){text->data + 1, text->size - 2};
    size_t room;
    char *out = builder_borrow_text(field, TEXT_PLAIN, &room);
    if (out != NULL && LIKELY(text->size <= room)) {
        builder_commit_text(field, copy_unquoted(out, *text, quote));
        return false;
    }
    if (first_bit(simd64_equal(simd64_load(text->data), quote)) == text->size)
        return true;
    out = builder_scratch(builder, text->size + COPY_SLACK);
    if (out != NULL)
        *text = (rowmill_text){out, copy_unquoted(out, *text, quote)};
    return out != NULL;
}

HOT_INLINE void put_fields(rowmill_builder *builder, const csv_target *target,
                           const csv_target *end, const char *base, const uint16_t *bounds,
                           bool has_quotes, char quote)
{
    for (; target < end; target++) {
        size_t start = bounds[target->index];
        rowmill_text text = {base + start, bounds[target->index + 1] - start - 1};
        if (text.size == 0)
            continue;
        if (has_quotes && text.data[0] == quote && !unquote(builder, target->field, &text, quote))
            continue;
        builder_put_text(builder, target->field, text, TEXT_PLAIN);
    }
}

/* `bounds` are the row's. A row of nothing but delimiters has fewer bytes than fields. */
HOT_INLINE bool is_plain_row(const csv_format *format, const uint16_t *bounds, size_t width)
{
    if (UNLIKELY(width != format->width) &&
        !(format->has_trailing_delimiter && width == format->width + 1 &&
          bounds[width] - bounds[width - 1] == 1))
        return false;
    return (size_t)(bounds[width] - bounds[0]) > width;
}

HOT_INLINE rowmill_status put_rows(csv_parser *parser, bool has_quotes)
{
    csv_index *index = parser->index;
    rowmill_builder *builder = parser->sink->builder;
    const char *base = parser->at;
    char quote = (char)parser->format->dialect.quote;
    uint16_t *bounds = index->bounds;
    rowmill_status status = ROWMILL_OK;
    for (size_t row = 0; row < index->row_count && status == ROWMILL_OK; row++) {
        uint16_t *last = index->bounds + index->rows[row];
        const char *start = parser->at, *end = base + *last - 1;
        if (UNLIKELY(start >= parser->footer || parser->has_stopped))
            break;
        /* The row before may have ended in CRLF. */
        bounds[0] = (uint16_t)(start - base);
        if (UNLIKELY(!is_plain_row(parser->format, bounds, (size_t)(last - bounds)) ||
                     end + 1 == parser->end)) {
            status = csv_parse_record(parser);
        } else if (csv_begin_row(parser, start)) {
            const csv_target *targets = parser->targets, *rest = targets + parser->deciding_count;
            if (rest != targets)
                put_fields(builder, targets, rest, base, bounds, has_quotes, quote);
            if (!builder_rejects_row(builder))
                put_fields(builder, rest, targets + parser->target_count, base, bounds, has_quotes,
                           quote);
            status = sink_end_row(parser->sink, end);
            parser->at = end + 1 + (memcmp(end, "\r\n", 2) == 0);
        }
        bounds = last;
    }
    return status;
}

rowmill_status KERNEL(csv_parse_stretch)(csv_parser *parser)
{
    const char *stop = MAX(parser->sink->stop, parser->at);
    build_index(parser->index, &parser->format->dialect, text_between(parser->at, parser->end),
                (size_t)(stop - parser->at));
    if (parser->index->row_count == 0)
        return csv_parse_record(parser);
    return parser->index->has_quotes ? put_rows(parser, true) : put_rows(parser, false);
}
