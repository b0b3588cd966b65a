/* Fast comparisons of a column's text with a few literals, which work directly on the bytes. Each
 * returns what the general evaluator would, or 0 if the general evaluator must decide. */
#ifndef PLAN_FILTER_FAST_COMPARE_H
#define PLAN_FILTER_FAST_COMPARE_H

#include "plan/filter/cell.h"
#include "plan/filter/tree.h"
#include "value/calendar.h"

/* Text up to this size has too few digits for two different numbers to round to the same double. */
enum { SHORT_NUMBER_BYTES = 15 };

/* Compares a word at a time, so eight bytes after each text must be readable. */
HOT_INLINE bool padded_equals(rowmill_text a, rowmill_text b)
{
    if (a.size != b.size)
        return false;
    size_t at = 0;
    for (; at + 8 <= a.size; at += 8)
        if (load_word(a.data + at) != load_word(b.data + at))
            return false;
    uint64_t tail = ((uint64_t)1 << (a.size - at) * 8) - 1;
    return ((load_word(a.data + at) ^ load_word(b.data + at)) & tail) == 0;
}

HOT_INLINE truth_set compare_text_fast(const filter_node *node, rowmill_text text)
{
    const filter_node *literal = node->first->next;
    bool seeks_equal = literal->accepts == ORDER_EQUAL;
    for (; literal != NULL; literal = literal->next)
        if (padded_equals(text, literal->spelled))
            return truth_of(seeks_equal);
    return truth_of(!seeks_equal);
}

HOT_INLINE truth_set compare_integer_fast(const filter_node *node, __int128_t integer)
{
    for (const filter_node *literal = node->first->next; literal != NULL; literal = literal->next) {
        ordering order = ORDER_OF(integer, literal->value.digits);
        if (((order & literal->accepts) != 0) == node->needs_any)
            return truth_of(node->needs_any);
    }
    return truth_of(!node->needs_any);
}

/* Rounding to a double preserves order, so the comparison can only be wrong if the two doubles are
 * equal. */
HOT_INLINE truth_set compare_real_fast(const filter_node *node, double real, size_t text_size)
{
    for (const filter_node *literal = node->first->next; literal != NULL; literal = literal->next) {
        ordering order = ORDER_OF(real, literal->real);
        if (order == ORDER_EQUAL &&
            (text_size > SHORT_NUMBER_BYTES || literal->compared_as == DOMAIN_LONG_NUMBER))
            return 0;
        if (((order & literal->accepts) != 0) == node->needs_any)
            return truth_of(node->needs_any);
    }
    return truth_of(!node->needs_any);
}

static inline truth_set compare_number_fast(const filter_node *node, rowmill_text text)
{
    int64_t integer;
    double real;
    if ((node->fast_comparisons & FAST_COMPARE_INTEGER) != 0 &&
        parse_fast_int64(text, node->integer_bounds, &integer))
        return compare_integer_fast(node, integer);
    if ((node->fast_comparisons & FAST_COMPARE_REAL) != 0 &&
        parse_fast_float64(text, node->float_bounds, &real))
        return compare_real_fast(node, real, text.size);
    return 0;
}

static inline truth_set compare_instant_fast(const filter_node *node, rowmill_text text)
{
    int32_t days = 0;
    int64_t microseconds;
    if (node->fast_comparisons == FAST_COMPARE_DATE && parse_fast_date(text, &days))
        return compare_integer_fast(node,
                                    (__int128_t)days * SECONDS_PER_DAY * NANOSECONDS_PER_SECOND);
    if (node->fast_comparisons == FAST_COMPARE_TIMESTAMP &&
        parse_fast_timestamp(text, node->time_bounds, &microseconds))
        return compare_integer_fast(node, (__int128_t)microseconds * 1000);
    return 0;
}

HOT_INLINE truth_set compare_fast(const filter_node *node, const filter_cell *cells,
                                  bool row_is_whole)
{
    const filter_cell *cell = &cells[node->cell];
    if (cell->state == CELL_PENDING)
        return row_is_whole ? MAY_BE_NULL : MAY_BE_ANYTHING;
    if (cell->state != CELL_VALUE || cell->needs_slow_path || cell->value.kind != ROWMILL_TEXT)
        return 0;
    if (node->fast_comparisons >= FAST_COMPARE_DATE)
        return compare_instant_fast(node, cell->value.as.text);
    return node->fast_comparisons == FAST_COMPARE_TEXT
               ? compare_text_fast(node, cell->value.as.text)
               : compare_number_fast(node, cell->value.as.text);
}

#endif
