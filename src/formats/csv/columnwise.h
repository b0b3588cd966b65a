/* Converts a range of indexed rows column by column. Only *_kernel.c files may include this header.
 *
 * Going down a column chooses the conversion once for all its values, and lets short numbers be
 * parsed several at a time. Values are written beyond the builder's last row, and count only once
 * the rows are committed. So if a column meets a value that does not fit its current type, the
 * range is simply shortened to end before that row. */
#ifndef FORMATS_CSV_COLUMNWISE_H
#define FORMATS_CSV_COLUMNWISE_H

#include "formats/csv/parser.h"
#include "formats/csv/unquote.h"
#include "table/row/put_columnwise.h"

/* Consecutive rows that each have `step` entries in `bounds`. */
typedef struct {
    const char *base; /* The text that the offsets count from. */
    const uint16_t *bounds;
    size_t step;
    size_t count;
    /* Where each row starts. After a CRLF, `bounds` is one byte too early for that. */
    uint16_t starts[RUN_ROWS + 1];
} csv_row_range;

/* Steps through the fields of one column. */
typedef struct {
    const char *base;
    const uint16_t *start;
    const uint16_t *end;
    size_t start_step;
    size_t end_step;
} field_cursor;

HOT_INLINE field_cursor cursor_for_column(const csv_row_range *range, size_t index)
{
    const uint16_t *end = range->bounds + index + 1;
    if (index == 0)
        return (field_cursor){range->base, range->starts, end, 1, range->step};
    return (field_cursor){range->base, end - 1, end, range->step, range->step};
}

HOT_INLINE rowmill_text next_field(field_cursor *cursor)
{
    size_t start = *cursor->start, end = *cursor->end;
    cursor->start += cursor->start_step;
    cursor->end += cursor->end_step;
    return (rowmill_text){cursor->base + start, end - start - 1};
}

/* store_texts and store_values each return how many rows they have stored, and set a bit in `nulls`
 * for each null. `listed` is the column's `null_values`, or NULL. */

HOT_INLINE size_t store_texts(column *field, field_cursor cursor, size_t count, bool has_quotes,
                              char quote, const null_set *listed, uint64_t *nulls)
{
    int32_t *offsets = buffers_offsets(&field->entries) + field->scope->length;
    char *chars = field->entries.chars.data;
    size_t used = (size_t)offsets[0], capacity = field->entries.chars.capacity, row = 0;
    uint64_t empty = 0;
    for (; row < count; row++) {
        rowmill_text text = next_field(&cursor);
        if (UNLIKELY(used + text.size + COPY_SLACK > capacity))
            break;
        empty |= (uint64_t)(text.size == 0) << row;
        if (has_quotes && text.data[0] == quote)
            text.size = copy_unquoted(chars + used, inside_quotes(text), quote);
        else
            copy_with_slack(chars + used, text);
        if (listed != NULL && null_set_has(listed, (rowmill_text){chars + used, text.size})) {
            empty |= (uint64_t)1 << row;
            text.size = 0;
        }
        used += text.size;
        offsets[row + 1] = (int32_t)used;
    }
    *nulls = empty;
    return row;
}

/* Stores a column that is not text. No value parser accepts a quote, so a field that is "" or holds
 * doubled quotes ends the range, and its row is then put on its own. */
HOT_INLINE size_t store_values(column *field, field_cursor cursor, run_cells *cells,
                               bool has_quotes, char quote, uint64_t *nulls)
{
    for (size_t row = 0, count = cells->count; row < count; row++) {
        rowmill_text text = next_field(&cursor);
        if (has_quotes && text.data[0] == quote && text.size > 2)
            text = inside_quotes(text);
        cells->texts[row] = text.data;
        cells->sizes[row] = (int64_t)text.size;
        cells->words[row] = load_word(text.data);
    }
    return run_store_values(field, cells, nulls);
}

/* Checks the first row alone, to avoid converting a range that would end before it. */
HOT_INLINE bool first_row_is_storable(const csv_parser *parser, const csv_row_range *range)
{
    for (size_t i = 0; i < parser->target_count; i++) {
        const column *field = parser->targets[i].field;
        field_cursor cursor = cursor_for_column(range, parser->targets[i].bound);
        if (!column_takes_runs(field) ||
            (!column_has_values_in_runs(field) && next_field(&cursor).size > 0))
            return false;
    }
    return true;
}

/* Returns the column that each row of a run gets the file's name in, or NULL. */
HOT_INLINE column *wanted_file_field(const rowmill_sink *sink)
{
    return sink->file_field != NULL && column_is_wanted(sink->file_field) ? sink->file_field : NULL;
}

/* Returns how many rows of the range have got the file's name, if they need it. */
HOT_INLINE size_t store_file_name(const rowmill_sink *sink, size_t count)
{
    column *field = wanted_file_field(sink);
    if (field == NULL)
        return count;
    bool is_null = field->checks_nulls && null_set_has(field->resolved.nulls, sink->file_name);
    return column_takes_runs(field) && column_route_in_runs(field) == ROUTE_TEXT && !is_null &&
                   column_knows_kind(field, TEXT_STRING)
               ? run_store_constant(field, sink->file_name, count)
               : 0;
}

/* Commits the rows up to the first that some column cannot store directly, and returns their
 * number. */
HOT_INLINE size_t put_row_range(csv_parser *parser, const csv_row_range *range, bool has_quotes)
{
    char quote = (char)parser->format->dialect.quote;
    run_cells cells = {.count = first_row_is_storable(parser, range) ? range->count : 0};
    cells.count = store_file_name(parser->sink, cells.count);
    csv_target *end = parser->targets + parser->target_count;
    for (csv_target *target = parser->targets; target < end && cells.count > 0; target++) {
        column *field = target->field;
        field_cursor cursor = cursor_for_column(range, target->bound);
        size_t stored = cells.count;
        target->nulls = UINT64_MAX;
        if (UNLIKELY(!field->resolved.kept))
            run_store_nulls(field, cells.count);
        else if (field->unfiltered_route == ROUTE_TEXT)
            stored =
                store_texts(field, cursor, cells.count, has_quotes, quote, NULL, &target->nulls);
        else if (column_route_in_runs(field) == ROUTE_TEXT)
            stored = store_texts(field, cursor, cells.count, has_quotes, quote,
                                 field->resolved.nulls, &target->nulls);
        else
            stored = store_values(field, cursor, &cells, has_quotes, quote, &target->nulls);
        cells.count = MIN(stored, run_room_for_nulls(field, target->nulls));
    }
    for (csv_target *target = parser->targets; target < end; target++) {
        run_mark_nulls(target->field, target->nulls & low_bits(cells.count));
        run_count_changes(target->field, cells.count);
    }
    builder_commit_run(parser->sink->builder, cells.count);
    return cells.count;
}

#endif
