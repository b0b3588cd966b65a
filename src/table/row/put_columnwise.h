/* Stores a *run* of up to 64 consecutive flat rows, one column at a time. The route is then chosen
 * once for each column instead of once for each value, and short numbers are parsed several at a
 * time. Only *_kernel.c files may include this header.
 *
 * Values are written past the last row, where they have no effect until builder_commit_run. If a
 * value does not fit its column's fast path, the run ends before that row, and the adapter puts the
 * row in the usual way. */
#ifndef TABLE_ROW_PUT_COLUMNWISE_H
#define TABLE_ROW_PUT_COLUMNWISE_H

#include <assert.h>

#include "table/row/put.h"
#include "table/row/put_other.h"
#include "value/parse_lanes.h"

/* A set of rows fits in the bits of one uint64_t. */
enum { RUN_ROWS = 64 };

/* The TEXT_PLAIN values of one column in a run. An empty text is a null. Entries past `count` may
 * hold anything. */
typedef struct {
    /* The first eight bytes of each text. */
    _Alignas(sizeof(flag_lanes)) uint64_t words[RUN_ROWS];
    int64_t sizes[RUN_ROWS];
    const char *texts[RUN_ROWS];
    size_t count;
} run_cells;

/* Returns how many rows a run may have now. It returns 0 unless the run's `column_count` distinct
 * columns are all that the row has, because a run fills in no missing members. If the builder has a
 * filter, each row of the run must also pass builder_accepts_row. */
HOT_INLINE size_t builder_room_for_run(const rowmill_builder *builder, size_t column_count)
{
    const column *row = builder->row;
    if (builder->needs_slow_path ||
        (builder->row_filter.filters && !builder->row_filter.pushes_inline) ||
        column_count != row->members.count || row->sparse_count > 0)
        return 0;
    return (size_t)MIN(row->capacity - row->length, RUN_ROWS);
}

/* Whether the column can be part of a run. */
HOT_INLINE bool column_takes_runs(const column *field)
{
    return field->form == FORM_PLAIN && !field->hidden;
}

/* A run checks for `null_values` itself, so they do not keep a column off its route. */
HOT_INLINE put_route column_route_in_runs(const column *field)
{
    return (put_route)(field->takes_others ? field->direct_route : field->unfiltered_route);
}

/* Whether a run can store more than nulls in the column. */
HOT_INLINE bool column_has_values_in_runs(const column *field)
{
    return field->unfiltered_route != ROUTE_GENERAL || field->takes_others;
}

HOT_INLINE flag_lanes load_flags(const void *bytes)
{
    flag_lanes lanes;
    memcpy(&lanes, bytes, sizeof lanes);
    return lanes;
}

/* Returns the set of rows whose text is empty. */
HOT_INLINE uint64_t run_find_nulls(const run_cells *cells)
{
    uint64_t nulls = 0;
    for (size_t at = 0; at < cells->count; at += WORD_LANES)
        nulls |= (uint64_t)simd_flags(load_flags(cells->sizes + at) == 0) << at;
    return nulls & low_bits(cells->count);
}

/* Returns those of the given rows whose text is one of the `null_values`. */
HOT_INLINE uint64_t run_find_null_values(const null_set *set, const run_cells *cells, uint64_t rows)
{
    uint64_t suspects = 0;
    for (size_t row = cells->count; row-- > 0;)
        suspects =
            suspects << 1 | null_set_may_have(set, (rowmill_text){(const char *)&cells->words[row],
                                                                  (size_t)cells->sizes[row]});
    uint64_t found = 0;
    for (suspects &= rows; suspects != 0; suspects &= suspects - 1) {
        unsigned row = lowest_bit(suspects);
        rowmill_text text = {cells->texts[row], (size_t)cells->sizes[row]};
        found |= (uint64_t)null_set_search(set, text) << row;
    }
    return found;
}

/* Parses the numbers that fit in eight bytes, several at a time, and stores 0 for the other cells.
 * Returns the set of rows that it has parsed. */
HOT_INLINE uint64_t run_parse_words(put_route route, fast_bounds bounds, const run_cells *cells,
                                    char *values)
{
    size_t count = cells->count;
    uint64_t done = 0;
    for (size_t at = 0; at < count; at += WORD_LANES) {
        word_lanes words = (word_lanes)load_flags(cells->words + at), numbers;
        flag_lanes sizes = load_flags(cells->sizes + at);
        flag_lanes read = route == ROUTE_INT64
                              ? parse_fast_int64_each(words, sizes, bounds, &numbers)
                              : parse_fast_float64_each(words, sizes, bounds, &numbers);
        numbers &= (word_lanes)read;
        if (LIKELY(at + WORD_LANES <= count))
            memcpy(values + at * sizeof(uint64_t), &numbers, sizeof numbers);
        else
            memcpy(values + at * sizeof(uint64_t), &numbers, (count - at) * sizeof(uint64_t));
        done |= (uint64_t)simd_flags(read) << at;
    }
    return done;
}

/* Parses the given set of rows one at a time. Returns those that it leaves, of which only the first
 * counts unless the column takes others. */
HOT_INLINE uint64_t run_store_by(column *field, put_route route, const run_cells *cells,
                                 uint64_t rows)
{
    void *values = field->entries.values.data;
    int64_t first = field->scope->length;
    fast_bounds bounds = field->bounds;
    uint64_t declined = 0;
    for (; rows != 0; rows &= rows - 1) {
        unsigned row = lowest_bit(rows);
        rowmill_text text = {cells->texts[row], (size_t)cells->sizes[row]};
        if (LIKELY(store_fixed_fast(values, first + row, route, bounds, text)))
            continue;
        declined |= (uint64_t)1 << row;
        if (!field->takes_others)
            break;
    }
    return declined;
}

/* Does the same for int64 or float64, starting with those that can be parsed several at a time. */
HOT_INLINE uint64_t run_store_numbers(column *field, put_route route, const run_cells *cells,
                                      uint64_t rows)
{
    char *values = field->entries.values.data + field->scope->length * (int64_t)sizeof(uint64_t);
    rows &= ~run_parse_words(route, field->bounds, cells, values);
    /* If the column has a unit, nearly all its values have it. */
    return field->takes_others && field->other.is_on && field->other.unit != NO_UNIT
               ? rows
               : run_store_by(field, route, cells, rows);
}

/* Does the same for a type such as int32, whose values are parsed as wider ones first. */
HOT_INLINE uint64_t run_store_narrowed(column *field, const run_cells *cells, uint64_t rows)
{
    const other_parser *parser = &field->other;
    uint64_t wide[RUN_ROWS];
    uint64_t parsed = 0;
    if (parser->type.id > TYPE_DECIMAL)
        memset(wide, 0, sizeof wide);
    else if (parser->wide_parser == FAST_INT64)
        parsed = run_parse_words(ROUTE_INT64, parser->bounds, cells, (char *)wide);
    else
        parsed = run_parse_words(ROUTE_FLOAT64, parser->bounds, cells, (char *)wide);
    uint64_t declined = parse_wide_values(parser, cells->texts, cells->sizes, rows & ~parsed, wide);
    return rows & (declined | narrow_values(parser, wide, cells->count, field->entries.values.data,
                                            field->scope->length));
}

/* Gives `count` entries the contents of a null. run_mark_nulls clears their validity bits. */
HOT_INLINE void run_store_nulls(column *field, size_t count)
{
    column_buffers *entries = &field->entries;
    int64_t first = field->scope->length;
    if (entries->has_offsets) {
        int32_t *offsets = buffers_offsets(entries) + first, end = offsets[0];
        for (size_t row = 1; row <= count; row++)
            offsets[row] = end;
    } else if (entries->width > 0) {
        memset(entries->values.data + first * entries->width, 0, count * entries->width);
    }
}

/* Stores the given set of rows, as far as the column's route allows, and returns the others. */
HOT_INLINE uint64_t run_store_by_route(column *field, const run_cells *cells, uint64_t rows)
{
    put_route route = column_route_in_runs(field);
    if (route == ROUTE_INT64)
        return run_store_numbers(field, ROUTE_INT64, cells, rows);
    if (route == ROUTE_FLOAT64)
        return run_store_numbers(field, ROUTE_FLOAT64, cells, rows);
    if (route == ROUTE_GENERAL && field->takes_others &&
        other_parser_has_wide_values(&field->other))
        return run_store_narrowed(field, cells, rows);
    if (rows != low_bits(cells->count))
        run_store_nulls(field, cells->count);
    switch (route) {
    case ROUTE_TIMESTAMP:
        return run_store_by(field, ROUTE_TIMESTAMP, cells, rows);
    case ROUTE_DATE:
        return run_store_by(field, ROUTE_DATE, cells, rows);
    case ROUTE_BOOL:
        return run_store_by(field, ROUTE_BOOL, cells, rows);
    default:
        return rows;
    }
}

/* Stores the cells of a column whose route is not ROUTE_TEXT, and sets `nulls` to the rows that are
 * null. Returns how many cells, from the first, it has stored. */
HOT_INLINE size_t run_store_values(column *field, const run_cells *cells, uint64_t *nulls)
{
    *nulls = run_find_nulls(cells);
    uint64_t rows = low_bits(cells->count) & ~*nulls;
    uint64_t listed = field->takes_others && field->checks_nulls
                          ? run_find_null_values(field->resolved.nulls, cells, rows)
                          : 0;
    rows = run_store_by_route(field, cells, rows & ~listed) | listed;
    if (rows == 0 || !field->takes_others)
        return MIN(first_bit(rows), cells->count);
    return column_store_others(field, cells->texts, cells->sizes, cells->count, rows, nulls);
}

/* Stores the same text in `count` rows of a column with ROUTE_TEXT. Returns how many have room. */
HOT_INLINE size_t run_store_constant(column *field, rowmill_text text, size_t count)
{
    int32_t *offsets = buffers_offsets(&field->entries) + field->scope->length;
    char *chars = field->entries.chars.data;
    size_t used = (size_t)offsets[0], capacity = field->entries.chars.capacity, row = 0;
    for (; row < count && used + text.size + COPY_SLACK <= capacity; row++) {
        copy_with_slack(chars + used, text);
        used += text.size;
        offsets[row + 1] = (int32_t)used;
    }
    return row;
}

/* Returns how many rows, from the first, the column can take with these nulls. The first null of a
 * batch ends the run, because the slow path must allocate the validity bitmap. */
HOT_INLINE size_t run_room_for_nulls(const column *field, uint64_t nulls)
{
    return field->entries.validity.data != NULL ? RUN_ROWS : first_bit(nulls);
}

/* Marks the nulls of one column. Call it once the run's length is known, with no bit of `nulls` set
 * beyond that length. */
HOT_INLINE void run_mark_nulls(column *field, uint64_t nulls)
{
    if (nulls == 0)
        return;
    int64_t first = field->scope->length;
    uint8_t *byte = (uint8_t *)field->entries.validity.data + first / 8;
    *byte++ &= (uint8_t) ~(nulls << first % 8);
    for (nulls >>= 8 - first % 8; nulls != 0; nulls >>= 8)
        *byte++ &= (uint8_t)~nulls;
}

/* Counts what `clean` has done to one column. Call it once the run's length is known. */
HOT_INLINE void run_count_changes(column *field, size_t count)
{
    for (size_t i = 0; field->takes_others && i < CLEAN_CHANGES; i++) {
        field->cleaned[i] += __builtin_popcountll(field->cleaned_in_run[i] & low_bits(count));
        field->cleaned_in_run[i] = 0;
    }
}

HOT_INLINE void builder_commit_run(rowmill_builder *builder, size_t count)
{
    assert(builder->row->length + (int64_t)count <= builder->row->capacity);
    builder->row->length += (int64_t)count;
    if (builder->row_filter.filters)
        row_filter_count_run(&builder->row_filter, count);
}

#endif
