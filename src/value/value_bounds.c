#include "value/value_bounds.h"

#include "value/calendar.h"
#include "value/float.h"

/* A time within this many seconds of 1970 fits a timestamp of any unit. */
#define NEAR_SECONDS INT64_C(9000000000)

static const value_bounds NONE = {.kind = NO_VALUE_KIND};
static const value_bounds ANY_FLOAT = {ROWMILL_FLOAT64, .power = 0};

static value_bounds around_zero(rowmill_kind kind, uint64_t magnitude, bool utc)
{
    return (value_bounds){kind, utc, -(int64_t)magnitude, 2 * magnitude, .width = sizeof(int64_t)};
}

static value_bounds declared_integers(value_type type)
{
    int64_t width = (int64_t)type_width(type);
    uint64_t span = UINT64_MAX >> (64 - 8 * width);
    if (type.id >= TYPE_UINT8)
        return (value_bounds){ROWMILL_INT64, .span = MIN(span, INT64_MAX), .width = width};
    return (value_bounds){ROWMILL_INT64, .least = -(int64_t)(span / 2) - 1, .span = span,
                          .width = width};
}

static value_bounds inferred_numbers(value_type type, const evidence *seen)
{
    number_evidence numbers = seen->numbers[(seen->ruled_out & SPELLED_POINT) != 0];
    bool readings_differ = !(seen->ruled_out & NUMBER_SPELLINGS) &&
                           memcmp(&seen->numbers[0], &seen->numbers[1], sizeof numbers) != 0;
    if (!(seen->facts & FLOAT_PROVEN) || readings_differ)
        return NONE;
    if (type.id == TYPE_INT64) {
        uint64_t most = INTEGER_POWERS[MIN(numbers.integer_digits, MAX_WORD_DIGITS)] - 1;
        return around_zero(ROWMILL_INT64,
                           MIN(most, numbers.facts & NO_FLOAT64 ? INT64_MAX : MAX_EXACT_INTEGER),
                           false);
    }
    if (numbers.scale == TOO_MANY_DIGITS)
        return ANY_FLOAT;
    /* Decimals of up to SAFE_DIGITS digits all have different doubles. So if one of them gives the
     * double back, it is the double's shortest form, with zeros added. */
    int scale = MIN(numbers.scale, MAX_EXACT_POWER);
    uint64_t most = INTEGER_POWERS[MIN(numbers.integer_digits + scale, SAFE_DIGITS)] - 1;
    return (value_bounds){ROWMILL_FLOAT64, .least = bits_of_float(FLOAT_ROUNDER) - (int64_t)most,
                          .span = 2 * most, .power = FLOAT_POWERS[scale]};
}

value_bounds value_bounds_choose(value_type type, const evidence *seen)
{
    if (seen != NULL && !(seen->facts & FORMAT_MISSED))
        return NONE;
    if (seen != NULL && (type.id == TYPE_INT64 || type.id == TYPE_FLOAT64))
        return inferred_numbers(type, seen);
    switch (type.id) {
    case TYPE_BOOL:
        return (value_bounds){.kind = ROWMILL_BOOL};
    case TYPE_FLOAT64:
        return ANY_FLOAT;
    case TYPE_DATE:
        return around_zero(ROWMILL_DATE, seen != NULL ? NEAR_SECONDS / SECONDS_PER_DAY : INT32_MAX,
                           false);
    case TYPE_TIMESTAMP:
        return type.unit == UNIT_MICRO ? around_zero(ROWMILL_TIMESTAMP, NEAR_SECONDS, type.utc)
                                       : NONE;
    default:
        return type.id >= TYPE_INT8 && type.id <= TYPE_UINT64 ? declared_integers(type) : NONE;
    }
}
