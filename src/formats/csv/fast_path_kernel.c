/* The fast path indexes up to CSV_INDEX_MAX_ROWS rows, and then takes the cheapest way that is
 * correct for each of them:
 *
 *     build_index -> try_columnwise     many rows at once, if the values fit their columns' types
 *                 -> put_row            one row, through the row filter and type inference
 *                 -> csv_parse_record   the slow path, for blank, ragged or malformed rows
 *
 * `base` is always the start of the indexed text. `has_quotes` is a constant in each inlined copy,
 * so rows without quotes never test for them. */
#include "formats/csv/fast_path_kernel.h"

#include <assert.h>

#include "formats/csv/columnwise.h"
#include "formats/csv/span_indexer.h"

/* A column-wise attempt that ends early wastes its work on the later rows. It counts as a failure
 * if it stores too few rows, and after a few failures the remaining indexed rows are put one by
 * one. */
enum { MIN_COLUMNWISE_ROWS = 4, MAX_COLUMNWISE_FAILURES = 2 };

enum { MAX_PREFILTER_FIELDS = 8 };

HOT_INLINE rowmill_text field_text(const char *base, const uint16_t *bounds, size_t index)
{
    return (rowmill_text){base + bounds[index], (size_t)(bounds[index + 1] - bounds[index] - 1)};
}

/* Whether the text inside a field's quotes has no doubled quote, so that it can be used in place.
 * Only one vector is examined, so the answer for a longer text is false. */
HOT_INLINE bool needs_no_decoding(rowmill_text inside, char quote)
{
    return first_bit(simd64_equal(simd64_load(inside.data), quote)) == inside.size;
}

/* Removes the quotes from `text`. Returns true if the caller must still put it, and false if it has
 * been copied straight into the column or memory has run out. */
HOT_INLINE bool unquote(rowmill_builder *builder, column *field, rowmill_text *text, char quote)
{
    *text = inside_quotes(*text);
    size_t room;
    char *out = builder_borrow_text(field, TEXT_PLAIN, &room);
    if (out != NULL && LIKELY(text->size <= room)) {
        builder_commit_text(field, copy_unquoted(out, *text, quote));
        return false;
    }
    if (needs_no_decoding(*text, quote))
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
        rowmill_text text = field_text(base, bounds, target->bound);
        if (text.size == 0)
            continue;
        if (has_quotes && text.data[0] == quote && !unquote(builder, target->field, &text, quote))
            continue;
        builder_put_text(builder, target->field, text, TEXT_PLAIN);
    }
}

typedef bool flat_row_test(rowmill_builder *builder, const row_event *events, size_t count);

/* Gives `test` just the fields that the row filter reads, before a row is opened. Returns its
 * answer, or false if the row must be judged in the usual way. */
HOT_INLINE bool test_row(const csv_parser *parser, flat_row_test *test, const char *base,
                         const uint16_t *bounds, bool has_quotes)
{
    char quote = (char)parser->format->dialect.quote;
    row_event events[MAX_PREFILTER_FIELDS];
    size_t count = 0;
    if (parser->filter_target_count > COUNT_OF(events) ||
        parser->shape_epoch != parser->sink->builder->shape_epoch)
        return false;
    for (size_t i = 0; i < parser->filter_target_count; i++) {
        rowmill_text text = field_text(base, bounds, parser->targets[i].bound);
        if (text.size == 0)
            continue;
        if (has_quotes && text.data[0] == quote) {
            text = inside_quotes(text);
            if (!needs_no_decoding(text, quote))
                return false;
        }
        events[count++] = (row_event){parser->targets[i].field, text, EVENT_TEXT, TEXT_PLAIN};
    }
    return test(parser->sink->builder, events, count);
}

/* Whether csv_repeats_header could be true of a row of the right width. */
HOT_INLINE bool may_repeat_header(const csv_parser *parser, const char *base, const char *start,
                                  const uint16_t *bounds)
{
    const csv_format *format = parser->format;
    const char *cell = parser->probe_bound == 0 ? start : base + bounds[parser->probe_bound];
    size_t is_quoted = *cell == format->dialect.quote;
    if (LIKELY((load_word(cell + is_quoted) & format->header.probe_mask) !=
               format->header.probe_word))
        return false;
    size_t size = (size_t)(base + bounds[parser->probe_bound + 1] - 1 - cell);
    return size == format->header.cells[format->header.probe].size + 2 * is_quoted;
}

/* Whether a row has the right width, and is neither blank nor the header. It has `width` entries
 * after `bounds`. A row of only delimiters is recognized by having fewer bytes than fields. */
HOT_INLINE bool is_regular_row(const csv_parser *parser, const char *base, rowmill_text row,
                               const uint16_t *bounds, size_t width)
{
    const csv_format *format = parser->format;
    bool fits = LIKELY(width == format->width) ||
                (format->has_trailing_delimiter && width == format->width + 1 &&
                 bounds[width] - bounds[width - 1] == 1);
    return (LIKELY(fits && row.size >= width) || parser->index->has_spans) &&
           !may_repeat_header(parser, base, row.data, bounds);
}

HOT_INLINE const char *after_line_end(const char *end)
{
    return end + 1 + (memcmp(end, "\r\n", 2) == 0);
}

/* Returns the row's first entry in `bounds`. */
HOT_INLINE uint16_t *bounds_of_row(csv_index *index, size_t row)
{
    return index->bounds + (row == 0 ? 0 : index->rows[row - 1]);
}

/* Collects the regular rows from `first` on for which the sink has nothing to check or report. */
HOT_INLINE void find_row_range(csv_parser *parser, const char *base, size_t first,
                               csv_row_range *range)
{
    csv_index *index = parser->index;
    const rowmill_sink *sink = parser->sink;
    const uint16_t *bounds = bounds_of_row(index, first);
    const char *start = parser->at, *stop = MIN(sink->stop, parser->footer);
    const char *limit = MIN(sink->valid_end, parser->end - 1);
    size_t column_count = parser->target_count + (wanted_file_field(sink) != NULL);
    size_t room = builder_room_for_run(sink->builder, column_count), count = 0;
    size_t step = (size_t)(index->bounds + index->rows[first] - bounds);
    range->base = base;
    range->bounds = bounds;
    range->step = step;
    for (room = MIN(room, index->row_count - first); count < room; count++, bounds += step) {
        const uint16_t *last = index->bounds + index->rows[first + count];
        const char *end = base + *last - 1;
        if (UNLIKELY(last != bounds + step || start >= stop || end >= limit ||
                     (size_t)(end - start) > sink->max_record_size ||
                     !is_regular_row(parser, base, text_between(start, end), bounds, step)))
            break;
        range->starts[count] = (uint16_t)(start - base);
        start = after_line_end(end);
    }
    range->starts[count] = (uint16_t)(start - base);
    range->count = count;
}

/* Ends the range before the first row that the filter does not accept. */
static __attribute__((noinline)) void filter_row_range(csv_parser *parser, size_t first,
                                                       csv_row_range *range, bool has_quotes)
{
    size_t count = 0;
    for (; count < range->count; count++) {
        uint16_t *bounds = bounds_of_row(parser->index, first + count);
        /* This entry also ends the previous row, which is yet to be stored. */
        uint16_t previous_end = bounds[0];
        bounds[0] = range->starts[count];
        bool passes = test_row(parser, builder_accepts_row, range->base, bounds, has_quotes);
        bounds[0] = previous_end;
        if (!passes)
            break;
    }
    range->count = count;
}

/* Converts rows from `first` on column by column, and returns how many it has consumed. */
HOT_INLINE size_t try_columnwise(csv_parser *parser, const char *base, size_t first,
                                 bool has_quotes)
{
    if (!sink_allows_flat_rows(parser->sink) ||
        parser->shape_epoch != parser->sink->builder->shape_epoch)
        return 0;
    csv_row_range range;
    find_row_range(parser, base, first, &range);
    if (parser->sink->builder->row_filter.filters)
        filter_row_range(parser, first, &range, has_quotes);
    if (range.count < MIN_COLUMNWISE_ROWS)
        return 0;
    size_t count = put_row_range(parser, &range, has_quotes);
    assert(count <= range.count);
    parser->at = base + range.starts[count];
    return count;
}

HOT_INLINE rowmill_status put_row(csv_parser *parser, const char *base, size_t row, bool has_quotes)
{
    rowmill_builder *builder = parser->sink->builder;
    char quote = (char)parser->format->dialect.quote;
    uint16_t *bounds = bounds_of_row(parser->index, row);
    const uint16_t *last = parser->index->bounds + parser->index->rows[row];
    const char *start = parser->at, *end = base + *last - 1;
    /* A line end in the chunk's last byte may be half of a CRLF, which the slow path checks for. */
    if (UNLIKELY(end + 1 >= parser->end || !is_regular_row(parser, base, text_between(start, end),
                                                           bounds, (size_t)(last - bounds))))
        return csv_parse_record(parser);
    /* If the previous row ended in CRLF, this entry still points to the LF. */
    bounds[0] = (uint16_t)(start - base);
    if (builder->row_filter.prefilters && sink_allows_fast_path(parser->sink, start, end) &&
        test_row(parser, builder_prefilter, base, bounds, has_quotes)) {
        parser->at = after_line_end(end);
        return ROWMILL_OK;
    }
    if (!csv_begin_row(parser, start))
        return ROWMILL_OK;
    const csv_target *targets = parser->targets, *others = targets + parser->filter_target_count;
    if (others != targets)
        put_fields(builder, targets, others, base, bounds, has_quotes, quote);
    if (!builder_rejects_row(builder))
        put_fields(builder, others, targets + parser->target_count, base, bounds, has_quotes,
                   quote);
    parser->at = after_line_end(end);
    return sink_end_row(parser->sink, end);
}

HOT_INLINE rowmill_status put_rows(csv_parser *parser, bool has_quotes)
{
    const char *base = parser->at;
    size_t row_count = parser->index->row_count, failures = 0;
    rowmill_status status = ROWMILL_OK;
    for (size_t row = 0; row < row_count && status == ROWMILL_OK && !parser->has_stopped; row++) {
        if (failures < MAX_COLUMNWISE_FAILURES) {
            size_t count = try_columnwise(parser, base, row, has_quotes);
            failures += count < MIN_COLUMNWISE_ROWS;
            row += count;
        }
        if (row == row_count || parser->at >= parser->footer)
            break;
        status = put_row(parser, base, row, has_quotes);
    }
    return status;
}

rowmill_status KERNEL(csv_parse_fast_path)(csv_parser *parser)
{
    const char *stop = MAX(parser->sink->stop, parser->at);
    rowmill_text text = text_between(parser->at, parser->end);
    size_t enough = MIN((size_t)(stop - parser->at), CSV_INDEX_TARGET_BYTES);
    if (parser->index->has_spans)
        build_span_index(parser->index, parser->format, text, enough);
    else
        build_index(parser->index, parser->format, text, enough);
    if (parser->index->row_count == 0)
        return csv_parse_record(parser);
    return parser->index->has_quotes ? put_rows(parser, true) : put_rows(parser, false);
}
