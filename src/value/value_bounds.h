/* The fast path for typed values, as parse_fast.h is for text. Bounds describe the values that a
 * column can store as they are, because they fit its type and add nothing to its evidence. */
#ifndef VALUE_VALUE_BOUNDS_H
#define VALUE_VALUE_BOUNDS_H

#include "base/compiler.h"
#include "value/infer.h"

/* No valid value has this kind, and a column that takes it refuses every value. */
#define NO_VALUE_KIND ((rowmill_kind)0x7FFFFFFF)

typedef struct {
    rowmill_kind kind; /* Of the values, or NO_VALUE_KIND. */
    bool utc;          /* Of a timestamp. */

    /* An integer, a count of days or seconds, or a float's digits may be `least` or up to `span`
     * more. */
    int64_t least;
    uint64_t span;
    union {
        int64_t width; /* The size in bytes of an integer in its column. */
        double power;  /* A float times this gives its digits. With 0, any float will do. */
    };
} value_bounds;

/* Adding this to a smaller double rounds it to a whole number, which is added to the bits. */
#define FLOAT_ROUNDER 0x1.8p52

/* `seen` is NULL if the type is declared. Text is left to the caller. */
value_bounds value_bounds_choose(value_type type, const evidence *seen);

HOT_INLINE bool is_within(int64_t value, int64_t least, uint64_t span)
{
    return (uint64_t)value - (uint64_t)least <= span;
}

HOT_INLINE int64_t bits_of_float(double value)
{
    return (int64_t)load_word(&value);
}

HOT_INLINE bool float_is_within(const value_bounds *bounds, double value)
{
    double rounded = value * bounds->power + FLOAT_ROUNDER;
    if (LIKELY(is_within(bits_of_float(rounded), bounds->least, bounds->span)) &&
        LIKELY(!__builtin_islessgreater((rounded - FLOAT_ROUNDER) / bounds->power, value)))
        return true;
    return bounds->power == 0;
}

/* Writes a value of the kind `bounds->kind` to values[index], and may overwrite the next eight
 * bytes. Returns false if the value is out of bounds, or is text. */
HOT_INLINE bool value_store_fast(const value_bounds *bounds, const rowmill_value *value,
                                 char *values, int64_t index)
{
    if (LIKELY(value->kind == ROWMILL_INT64)) {
        if (UNLIKELY(!is_within(value->as.int64, bounds->least, bounds->span)))
            return false;
        memcpy(values + index * bounds->width, &value->as.int64, sizeof(int64_t));
    } else if (LIKELY(value->kind == ROWMILL_FLOAT64)) {
        if (UNLIKELY(!float_is_within(bounds, value->as.float64)))
            return false;
        ((double *)(void *)values)[index] = value->as.float64;
    } else if (value->kind == ROWMILL_TIMESTAMP) {
        uint32_t nanoseconds = (uint32_t)value->as.timestamp.nanoseconds;
        uint32_t microseconds = nanoseconds / 1000;
        if (microseconds * 1000 != nanoseconds || microseconds >= 1000000 ||
            value->as.timestamp.utc != bounds->utc ||
            !is_within(value->as.timestamp.seconds, bounds->least, bounds->span))
            return false;
        ((int64_t *)(void *)values)[index] = value->as.timestamp.seconds * 1000000 + microseconds;
    } else if (value->kind == ROWMILL_DATE) {
        if (!is_within(value->as.days, bounds->least, bounds->span))
            return false;
        ((int32_t *)(void *)values)[index] = value->as.days;
    } else if (value->kind == ROWMILL_BOOL) {
        ((bool *)values)[index] = value->as.boolean;
    } else {
        return false;
    }
    return true;
}

#endif
