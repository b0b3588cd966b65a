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
 * columns are all that the row has, because a run fills in no missing members. */
HOT_INLINE size_t builder_room_for_run(const rowmill_builder *builder, size_t column_count)
{
    const column *row = builder->row;
    if (builder->needs_slow_path || builder->row_filter.filters ||
        column_count != row->members.count)
        return 0;
    return (size_t)MIN(row->capacity - row->length, RUN_ROWS);
}

/* Whether the column can be part of a run. If its route is ROUTE_GENERAL, it can take only
 * nulls. */
HOT_INLINE bool column_takes_runs(const column *field)
{
    return field->form == FORM_PLAIN && !field->hidden;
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

/* Parses the numbers that fit in eight bytes, several at a time, and stores 0 for the other cells.
 * Returns the set of rows that it has parsed. */
HOT_INLINE uint64_t run_store_words(column *field, put_route route, const run_cells *cells)
{
    char *values = field->entries.values.data + field->scope->length * (int64_t)sizeof(uint64_t);
    fast_bounds bounds = field->bounds;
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

/* Parses the given set of rows one at a time. Returns the first row that does not fit, or
 * cells->count if they all do. */
HOT_INLINE size_t run_store_by(column *field, put_route route, const run_cells *cells,
                               uint64_t rows)
{
    void *values = field->entries.values.data;
    int64_t first = field->scope->length;
    fast_bounds bounds = field->bounds;
    for (; rows != 0; rows &= rows - 1) {
        unsigned row = lowest_bit(rows);
        rowmill_text text = {cells->texts[row], (size_t)cells->sizes[row]};
        if (UNLIKELY(!store_fixed_fast(values, first + row, route, bounds, text)))
            return row;
    }
    return cells->count;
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

/* Stores the cells of a column whose route is not ROUTE_TEXT. Returns how many of them, from the
 * first, it has stored. */
HOT_INLINE size_t run_store_values(column *field, const run_cells *cells, uint64_t nulls)
{
    uint64_t rows = low_bits(cells->count) & ~nulls;
    if (field->unfiltered_route == ROUTE_INT64)
        return run_store_by(field, ROUTE_INT64, cells,
                            rows & ~run_store_words(field, ROUTE_INT64, cells));
    if (field->unfiltered_route == ROUTE_FLOAT64)
        return run_store_by(field, ROUTE_FLOAT64, cells,
                            rows & ~run_store_words(field, ROUTE_FLOAT64, cells));
    if (nulls != 0)
        run_store_nulls(field, cells->count);
    switch (field->unfiltered_route) {
    case ROUTE_TIMESTAMP:
        return run_store_by(field, ROUTE_TIMESTAMP, cells, rows);
    case ROUTE_DATE:
        return run_store_by(field, ROUTE_DATE, cells, rows);
    case ROUTE_BOOL:
        return run_store_by(field, ROUTE_BOOL, cells, rows);
    default:
        return MIN(first_bit(rows), cells->count);
    }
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

HOT_INLINE void builder_commit_run(rowmill_builder *builder, size_t count)
{
    assert(builder->row->length + (int64_t)count <= builder->row->capacity);
    builder->row->length += (int64_t)count;
}

#endif
