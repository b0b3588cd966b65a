/* Converting a run of indexed rows column by column. For *_kernel.c files. */
#ifndef FORMATS_CSV_RUNS_H
#define FORMATS_CSV_RUNS_H

#include "formats/csv/parser.h"
#include "formats/csv/unquote.h"
#include "table/row/put_columnwise.h"

/* Rows that all have `step` entries in `bounds`. */
typedef struct {
    const char *base;
    const uint16_t *bounds;
    size_t step;
    size_t count;
    uint16_t starts[RUN_ROWS + 1]; /* Of the rows, which `bounds` misses by a byte after CRLF. */
} csv_run;

/* Steps through the fields of one column. */
typedef struct {
    const char *base;
    const uint16_t *start;
    const uint16_t *end;
    size_t start_step;
    size_t end_step;
} column_walk;

HOT_INLINE column_walk walk_column(const csv_run *run, size_t index)
{
    const uint16_t *end = run->bounds + index + 1;
    if (index == 0)
        return (column_walk){run->base, run->starts, end, 1, run->step};
    return (column_walk){run->base, end - 1, end, run->step, run->step};
}

HOT_INLINE rowmill_text next_field(column_walk *walk)
{
    size_t start = *walk->start, end = *walk->end;
    walk->start += walk->start_step;
    walk->end += walk->end_step;
    return (rowmill_text){walk->base + start, end - start - 1};
}

/* Each of the two gives how many rows it has stored, and sets `nulls`. */

HOT_INLINE size_t store_texts(column *field, column_walk walk, size_t count, bool has_quotes,
                              char quote, uint64_t *nulls)
{
    int32_t *offsets = buffers_offsets(&field->entries) + field->scope->length;
    char *chars = field->entries.chars.data;
    size_t used = (size_t)offsets[0], capacity = field->entries.chars.capacity, row = 0;
    uint64_t empty = 0;
    for (; row < count; row++) {
        rowmill_text text = next_field(&walk);
        if (UNLIKELY(used + text.size + COPY_SLACK > capacity))
            break;
        empty |= (uint64_t)(text.size == 0) << row;
        if (has_quotes && text.data[0] == quote)
            text.size = copy_unquoted(chars + used, inside_quotes(text), quote);
        else
            copy_with_slack(chars + used, text);
        used += text.size;
        offsets[row + 1] = (int32_t)used;
    }
    *nulls = empty;
    return row;
}

/* No reader takes a quote, so "" and doubled quotes are left for the usual way. */
HOT_INLINE size_t store_values(column *field, column_walk walk, run_cells *cells, bool has_quotes,
                               char quote, uint64_t *nulls)
{
    for (size_t row = 0, count = cells->count; row < count; row++) {
        rowmill_text text = next_field(&walk);
        if (has_quotes && text.data[0] == quote && text.size > 2)
            text = inside_quotes(text);
        cells->texts[row] = text.data;
        cells->sizes[row] = (int64_t)text.size;
        cells->words[row] = load_word(text.data);
    }
    *nulls = run_find_nulls(cells);
    return run_store_values(field, cells, *nulls);
}

/* Looks at the first row, to spare the work of a run that would end there. */
HOT_INLINE bool run_can_start(const csv_parser *parser, const csv_run *run)
{
    for (size_t i = 0; i < parser->target_count; i++) {
        const column *field = parser->targets[i].field;
        column_walk walk = walk_column(run, parser->targets[i].index);
        if (!column_takes_runs(field) ||
            (field->unfiltered_route == ROUTE_GENERAL && next_field(&walk).size > 0))
            return false;
    }
    return true;
}

/* Commits as many of the run's rows, from the first, as need no care, and gives their number. */
HOT_INLINE size_t put_run(csv_parser *parser, const csv_run *run, bool has_quotes)
{
    char quote = (char)parser->format->dialect.quote;
    run_cells cells = {.count = run_can_start(parser, run) ? run->count : 0};
    csv_target *end = parser->targets + parser->target_count;
    for (csv_target *target = parser->targets; target < end && cells.count > 0; target++) {
        column *field = target->field;
        column_walk walk = walk_column(run, target->index);
        size_t stored =
            field->unfiltered_route == ROUTE_TEXT
                ? store_texts(field, walk, cells.count, has_quotes, quote, &target->nulls)
                : store_values(field, walk, &cells, has_quotes, quote, &target->nulls);
        cells.count = MIN(stored, run_room_for_nulls(field, target->nulls));
    }
    for (csv_target *target = parser->targets; target < end; target++)
        run_mark_nulls(target->field, target->nulls & low_bits(cells.count));
    builder_commit_run(parser->sink->builder, cells.count);
    return cells.count;
}

#endif
