/* The fast path for typed values, as parse_fast.h is for text. Bounds describe the values that a
 * column can store as they are, because they fit its type and add nothing to its evidence. */
#ifndef VALUE_VALUE_BOUNDS_H
#define VALUE_VALUE_BOUNDS_H

#include "base/compiler.h"
#include "value/infer.h"

/* It differs from every rowmill_kind, also from one that a caller has left uninitialized. */
#define NO_VALUE_KIND INT64_MIN

typedef struct {
    int64_t kind;  /* The rowmill_kind of the values, or NO_VALUE_KIND. */
    int64_t width; /* The size in bytes of an integer in its column. */
    union {
        /* An integer, or the days of a date, may be `least` or up to `span` more. */
        struct {
            int64_t least;
            uint64_t span;
        };
        /* A float times `power` must be a whole number below `limit`, unless that is 0. */
        struct {
            double power;
            double limit;
        };
        bool utc; /* Of a timestamp. */
    };
} value_bounds;

/* `seen` is NULL if the type is declared. Text is left to the caller. */
value_bounds value_bounds_choose(value_type type, const evidence *seen);

/* A time within this many seconds of 1970 fits a timestamp of any unit. */
#define NEAR_SECONDS INT64_C(9000000000)

HOT_INLINE bool is_within(int64_t value, int64_t least, uint64_t span)
{
    return (uint64_t)value - (uint64_t)least <= span;
}

HOT_INLINE bool float_is_within(const value_bounds *bounds, double value)
{
    /* Adding and subtracting this rounds a smaller number to a whole one. */
    const double rounder = 0x1p52;
    double magnitude = __builtin_fabs(value);
    double digits = magnitude * bounds->power + rounder - rounder;
    return LIKELY(digits < bounds->limit && digits / bounds->power == magnitude) ||
           bounds->limit == 0;
}

/* Writes a value of the kind `bounds->kind`, which is not text, to values[index]. It may overwrite
 * the next eight bytes. Returns false if the value is out of bounds. */
HOT_INLINE bool value_store_fast(const value_bounds *bounds, const rowmill_value *value,
                                 char *values, int64_t index)
{
    if (value->kind == ROWMILL_INT64) {
        if (!is_within(value->as.int64, bounds->least, bounds->span))
            return false;
        memcpy(values + index * bounds->width, &value->as.int64, sizeof(int64_t));
    } else if (value->kind == ROWMILL_FLOAT64) {
        if (!float_is_within(bounds, value->as.float64))
            return false;
        ((double *)(void *)values)[index] = value->as.float64;
    } else if (value->kind == ROWMILL_TIMESTAMP) {
        uint32_t nanoseconds = (uint32_t)value->as.timestamp.nanoseconds;
        uint32_t microseconds = nanoseconds / 1000;
        if (microseconds * 1000 != nanoseconds || microseconds >= 1000000 ||
            value->as.timestamp.utc != bounds->utc ||
            !is_within(value->as.timestamp.seconds, -NEAR_SECONDS, 2 * NEAR_SECONDS))
            return false;
        ((int64_t *)(void *)values)[index] = value->as.timestamp.seconds * 1000000 + microseconds;
    } else if (value->kind == ROWMILL_DATE) {
        if (!is_within(value->as.days, bounds->least, bounds->span))
            return false;
        ((int32_t *)(void *)values)[index] = value->as.days;
    } else {
        ((bool *)values)[index] = value->as.boolean;
    }
    return true;
}

#endif
