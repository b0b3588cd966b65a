#include "value/quick.h"

#include "base/text.h"
#include "value/real.h"

_Static_assert(sizeof(quick_bounds) == 4, "a column keeps its bounds in one register");

/* A word that starts inside such a text ends within the 32 bytes that may be read. */
enum { MAX_QUICK_SIZE = 25 };

/* Appends a run of digits to `value`, and returns its end; NULL if there are too many. */
HOT_INLINE const char *take_digits(const char *at, const char *end, uint64_t *value)
{
    while (at < end) {
        uint64_t digits = load_digits(at);
        uint64_t others = non_digits(digits);
        size_t count = MIN(others != 0 ? lowest_bit(others) / 8 : 8, (size_t)(end - at));
        if (count == 0)
            break;
        if (*value >= INTEGER_POWERS[MAX_WORD_DIGITS - count])
            return NULL;
        *value = *value * INTEGER_POWERS[count] + eight_digits(first_digits(digits, count));
        at += count;
        if (count < 8)
            break;
    }
    return at;
}

bool quick_long_int64(rowmill_text text, quick_bounds bounds, int64_t *out)
{
    bool negative = text.data[0] == '-';
    const char *start = text.data + negative;
    const char *end = text.data + text.size;
    uint64_t magnitude = 0;
    if (start >= end || text.size > MAX_QUICK_SIZE || *start == '0' ||
        take_digits(start, end, &magnitude) != end)
        return false;
    *out = (int64_t)(negative ? -magnitude : magnitude);
    return magnitude < INTEGER_POWERS[bounds.integer_digits] &&
           magnitude <= (bounds.flags & QUICK_BEYOND_FLOAT64 ? INT64_MAX : MAX_EXACT_INTEGER);
}

/* "e-05", which must end the text. */
static bool read_exponent(const char *at, const char *end, int64_t *exponent)
{
    if (end - at < 2 || end - at > 5 || ascii_lower(*at++) != 'e')
        return false;
    bool negative = *at == '-';
    at += negative || *at == '+';
    const char *start = at;
    for (; at < end && is_digit(*at); at++)
        *exponent = *exponent * 10 + (*at - '0');
    *exponent = negative ? -*exponent : *exponent;
    return at == end && at > start;
}

HOT_INLINE bool round_digits(uint64_t digits, int64_t exponent, bool may_lose, double *out)
{
    if (digits < INTEGER_POWERS[SAFE_DIGITS] && real_from_exact_operands(digits, exponent, out))
        return true;
    real_outcome outcome = digits != 0 ? real_from_product(digits, exponent, out) : REAL_UNDECIDED;
    return outcome == REAL_PRINTS_BACK || (may_lose && outcome != REAL_UNDECIDED);
}

bool quick_long_float64(rowmill_text text, quick_bounds bounds, double *out)
{
    uint64_t negative = text.data[0] == '-';
    const char *start = text.data + negative;
    const char *end = text.data + text.size;
    uint64_t digits = 0;
    const char *at = text.size <= MAX_QUICK_SIZE ? take_digits(start, end, &digits) : NULL;
    if (at == NULL || at == start ||
        starts_with_needless_zero(load_digits(start), (size_t)(at - start)))
        return false;
    if (at == end && digits > MAX_EXACT_INTEGER)
        return false;

    int64_t places = 0;
    if (at < end && (*at ^ '0') == bounds.mark) {
        const char *fraction = at + 1;
        at = take_digits(fraction, end, &digits);
        if (at == NULL || at == fraction)
            return false;
        places = at - fraction;
    }
    int64_t exponent = 0;
    double magnitude = 0;
    if ((at < end && !read_exponent(at, end, &exponent)) ||
        !round_digits(digits, exponent - places, bounds.flags & QUICK_ROUNDS, &magnitude))
        return false;
    *out = with_sign(magnitude, negative);
    return (bounds.flags & QUICK_ANY_MAGNITUDE) ||
           (places - exponent <= bounds.scale && magnitude < REAL_POWERS[bounds.integer_digits]);
}

static quick_bounds int64_bounds(number_evidence numbers)
{
    return (quick_bounds){.integer_digits = MIN(numbers.integer_digits, MAX_WORD_DIGITS),
                          .flags = numbers.facts & NO_FLOAT64 ? QUICK_BEYOND_FLOAT64 : 0};
}

static quick_bounds float64_bounds(number_evidence numbers, bool inferred, const spelling *written)
{
    unsigned possible = number_spellings_allowed(written) & ~(unsigned)written->ruled_out;
    quick_bounds bounds = {.integer_digits = MIN(numbers.integer_digits, MAX_EXACT_POWER),
                           .scale = numbers.scale,
                           .flags = inferred ? 0 : QUICK_ROUNDS,
                           .mark = (possible == SPELLED_COMMA ? ',' : '.') ^ '0'};
    /* The first mark in a column teaches it the spelling. */
    if (inferred && !(written->ruled_out & NUMBER_SPELLINGS))
        bounds.mark = 0;
    /* With three places, as in 1.613, the point may be one of thousands. */
    if (possible == NUMBER_SPELLINGS && written->separator == SEPARATED_BY_SEMICOLONS)
        bounds.scale = MIN(bounds.scale, 2);
    if (bounds.scale == TOO_MANY_DIGITS)
        bounds.flags |= QUICK_ANY_MAGNITUDE;
    return bounds;
}

static bool reads_iso_first(const spelling *written)
{
    return (written->date_format == NULL && written->timestamp_format == NULL) ||
           (written->ruled_out & SPELLED_BY_FORMAT);
}

quick_reader quick_choose(value_type type, const evidence *seen, const spelling *written,
                          quick_bounds *bounds)
{
    *bounds = (quick_bounds){0};
    spelling narrowed = *written;
    number_evidence numbers = {NO_FLOAT64, TOO_MANY_DIGITS, TOO_MANY_DIGITS};
    if (seen != NULL) {
        if (!type_equals(type, evidence_type(seen)) || !(seen->facts & FORMAT_MISSED))
            return QUICK_NONE;
        evidence_narrow_spelling(seen, &narrowed);
        numbers = seen->numbers[(seen->ruled_out & SPELLED_POINT) != 0];
    }
    switch (type.id) {
    case TYPE_BOOL:
        return QUICK_BOOL;
    case TYPE_INT64:
        *bounds = int64_bounds(numbers);
        return QUICK_INT64;
    case TYPE_FLOAT64:
        *bounds = float64_bounds(numbers, seen != NULL, &narrowed);
        return QUICK_FLOAT64;
    case TYPE_DATE:
        return reads_iso_first(&narrowed) ? QUICK_DATE : QUICK_NONE;
    case TYPE_TIMESTAMP:
        bounds->flags = type.utc ? QUICK_ZONED : 0;
        return type.unit == UNIT_MICRO && reads_iso_first(&narrowed) ? QUICK_TIMESTAMP : QUICK_NONE;
    default:
        return QUICK_NONE;
    }
}
