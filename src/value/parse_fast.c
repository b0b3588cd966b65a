#include "value/parse_fast.h"

#include "base/text.h"
#include "value/float.h"

_Static_assert(sizeof(fast_bounds) == 4, "a column keeps its bounds in one register");

/* With this limit, a word that starts anywhere in the text after its sign ends within the 32 bytes
 * that may be read. */
enum { MAX_FAST_SIZE = 24 };

/* Appends one or more digits to `value`, which must have room for them. */
HOT_INLINE bool append_digits(const char *at, size_t count, uint64_t *value)
{
    size_t taken = (count - 1) % 8 + 1;
    uint64_t digits = first_digits(load_digits(at), taken);
    uint64_t mismatches = non_digits(digits);
    *value = *value * INTEGER_POWERS[taken] + eight_digits(digits);
    for (; taken < count; taken += 8) {
        digits = load_digits(at + taken);
        mismatches |= non_digits(digits);
        *value = *value * INTEGER_POWERS[8] + eight_digits(digits);
    }
    return mismatches == 0;
}

bool parse_fast_long_int64(rowmill_text text, fast_bounds bounds, int64_t *out)
{
    uint64_t negative = text.data[0] == '-';
    size_t count = text.size - negative;
    uint64_t magnitude = 0;
    if (count - 1 >= bounds.integer_digits || text.data[negative] == '0' ||
        !append_digits(text.data + negative, count, &magnitude))
        return false;
    *out = (int64_t)((magnitude ^ -negative) + negative);
    return magnitude <= (bounds.flags & FAST_BEYOND_FLOAT64 ? INT64_MAX : MAX_EXACT_INTEGER);
}

/* Removes an exponent such as e-05 from the end of the text, if its last eight bytes include a
 * letter. Returns false if that letter does not start a valid exponent. Among the bytes of a
 * number, only a letter has the bit 0x40. */
HOT_INLINE bool take_exponent(rowmill_text *text, int64_t *exponent)
{
    const char *end = text->data + text->size;
    uint64_t last =
        text->size >= 8 ? load_word(end - 8) : first_digits(load_word(text->data), text->size);
    uint64_t letters = last & EACH_BYTE(0x40);
    if (letters == 0)
        return true;
    const char *at = end - (8 - lowest_bit(letters) / 8);
    text->size = (size_t)(at - text->data);
    if (ascii_lower(*at++) != 'e' || at == end)
        return false;
    bool negative = *at == '-';
    at += negative || *at == '+';
    const char *start = at;
    for (; at < end && is_digit(*at); at++)
        *exponent = *exponent * 10 + (*at - '0');
    *exponent = negative ? -*exponent : *exponent;
    return at == end && at > start;
}

/* Reads digits with at most one decimal mark among them, as an integer and a count of decimal
 * places. */
HOT_INLINE bool read_mantissa(rowmill_text text, uint8_t mark, uint64_t *digits, size_t *places)
{
    size_t whole = 0;
    for (; whole < MIN(text.size, MAX_WORD_DIGITS) && is_digit(text.data[whole]); whole++)
        *digits = *digits * 10 + (uint64_t)(text.data[whole] - '0');
    if (whole == 0 || starts_with_needless_zero(load_digits(text.data), whole))
        return false;
    if (whole == text.size)
        return *digits <= MAX_EXACT_INTEGER;

    const char *fraction = text.data + whole + 1;
    size_t count = *places = text.size - whole - 1;
    if (count == 0 || mark == 0 || (text.data[whole] ^ '0') != mark)
        return false;
    size_t room = MAX_WORD_DIGITS - (*digits != 0 ? whole : 0);
    for (; UNLIKELY(count > room); count--)
        if (*digits != 0 || *fraction++ != '0')
            return false;
    return append_digits(fraction, count, digits);
}

HOT_INLINE bool round_digits(uint64_t digits, int64_t exponent, bool may_lose, double *out)
{
    if (digits < INTEGER_POWERS[SAFE_DIGITS] && float_from_exact_operands(digits, exponent, out))
        return true;
    float_outcome outcome =
        digits != 0 ? float_from_product(digits, exponent, out) : FLOAT_UNDECIDED;
    return outcome == FLOAT_PRINTS_BACK || (may_lose && outcome != FLOAT_UNDECIDED);
}

/* Does what read_mantissa does, without a loop, if each side of the mark fits in a word, as in a
 * latitude. */
HOT_INLINE bool read_two_words(rowmill_text text, uint8_t mark, uint64_t *digits, size_t *places)
{
    uint64_t front = load_digits(text.data);
    size_t whole = lowest_bit(non_digits(front) | 1ULL << 63) / 8;
    size_t count = text.size - whole - 1;
    if (count - 1 >= 8 || whole == 0 || mark == 0 || (text.data[whole] ^ '0') != mark)
        return false;
    uint64_t fraction = first_digits(load_digits(text.data + whole + 1), count);
    if (non_digits(fraction) != 0 || starts_with_needless_zero(front, whole))
        return false;
    *digits =
        eight_digits(first_digits(front, whole)) * INTEGER_POWERS[count] + eight_digits(fraction);
    *places = count;
    return true;
}

bool parse_fast_long_float64(rowmill_text text, fast_bounds bounds, double *out)
{
    static const double SIGNS[] = {1, -1};
    size_t negative = text.data[0] == '-';
    rowmill_text rest = {text.data + negative, text.size - negative};
    int64_t exponent = 0;
    uint64_t digits = 0;
    size_t places = 0;
    if ((rest.size > 16 || !read_two_words(rest, bounds.mark, &digits, &places)) &&
        (rest.size - 1 >= MAX_FAST_SIZE || !take_exponent(&rest, &exponent) ||
         !read_mantissa(rest, bounds.mark, &digits, &places)))
        return false;
    int64_t scale = (int64_t)places - exponent;
    double magnitude = 0;
    if (!round_digits(digits, -scale, bounds.flags & FAST_ROUNDS, &magnitude))
        return false;
    *out = magnitude * SIGNS[negative];
    return (bounds.flags & FAST_ANY_MAGNITUDE) ||
           (scale <= bounds.scale && magnitude < FLOAT_POWERS[bounds.integer_digits]);
}

static fast_bounds int64_bounds(number_evidence numbers)
{
    return (fast_bounds){.integer_digits = MIN(numbers.integer_digits, MAX_WORD_DIGITS),
                         .flags = numbers.facts & NO_FLOAT64 ? FAST_BEYOND_FLOAT64 : 0,
                         .small_size = numbers.integer_digits <= 4 ? numbers.integer_digits : 0};
}

static fast_bounds float64_bounds(number_evidence numbers, bool inferred, const spelling *written)
{
    unsigned possible = number_spellings_allowed(written) & ~(unsigned)written->ruled_out;
    fast_bounds bounds = {.integer_digits = MIN(numbers.integer_digits, MAX_EXACT_POWER),
                          .scale = numbers.scale,
                          .flags = inferred ? 0 : FAST_ROUNDS,
                          .mark = (possible == SPELLED_COMMA ? ',' : '.') ^ '0'};
    /* The first decimal mark must take the slow path if it would change the column's evidence, or
     * if it has to be checked against the spelling of its file. */
    bool is_by_file =
        written->scope != WHOLE_COLUMN && number_spellings_allowed(written) == NUMBER_SPELLINGS;
    if (is_by_file ? written->scope == FILE_UNKNOWN
                   : inferred && !(written->ruled_out & NUMBER_SPELLINGS))
        bounds.mark = 0;
    /* With three decimal places, as in 1.613, the point may be a thousands separator. */
    if (possible == NUMBER_SPELLINGS && written->separator == SEPARATED_BY_SEMICOLONS)
        bounds.scale = MIN(bounds.scale, 2);
    if (bounds.scale == TOO_MANY_DIGITS)
        bounds.flags |= FAST_ANY_MAGNITUDE;
    return bounds;
}

static bool reads_iso_first(const spelling *written)
{
    return (written->date_format == NULL && written->timestamp_format == NULL) ||
           (written->ruled_out & SPELLED_BY_FORMAT);
}

fast_parser fast_parser_for_numbers(value_type type, const evidence *seen, const spelling *written,
                                    fast_bounds *bounds)
{
    number_evidence numbers = {NO_FLOAT64, TOO_MANY_DIGITS, TOO_MANY_DIGITS};
    if (seen != NULL)
        numbers = seen->numbers[(seen->ruled_out & SPELLED_POINT) != 0];
    /* Under a hint the column keeps the evidence of both spellings, which a mark would settle. */
    bool is_hinted = seen != NULL && evidence_follows_hint(seen);
    if (type.id == TYPE_INT64) {
        if (is_hinted)
            numbers.integer_digits = MIN(numbers.integer_digits, seen->numbers[1].integer_digits);
        *bounds = int64_bounds(numbers);
        return FAST_INT64;
    }
    if (seen != NULL && (is_hinted || seen->families == 0))
        return FAST_NONE;
    *bounds = float64_bounds(numbers, seen != NULL, written);
    return seen == NULL || (seen->facts & FLOAT_PROVEN) ? FAST_FLOAT64 : FAST_NONE;
}

fast_parser fast_parser_choose(value_type type, const evidence *seen, const spelling *written,
                               fast_bounds *bounds)
{
    *bounds = (fast_bounds){0};
    spelling narrowed = *written;
    if (seen != NULL) {
        if (!type_equals(type, evidence_type(seen)) || !(seen->facts & FORMAT_MISSED))
            return FAST_NONE;
        evidence_narrow_spelling(seen, &narrowed);
    }
    switch (type.id) {
    case TYPE_BOOL:
        return FAST_BOOL;
    case TYPE_INT64:
    case TYPE_FLOAT64:
        return fast_parser_for_numbers(type, seen, &narrowed, bounds);
    case TYPE_DATE:
        return reads_iso_first(&narrowed) ? FAST_DATE : FAST_NONE;
    case TYPE_TIMESTAMP:
        bounds->flags = type.utc ? FAST_ZONED : 0;
        return type.unit == UNIT_MICRO && reads_iso_first(&narrowed) ? FAST_TIMESTAMP : FAST_NONE;
    default:
        return FAST_NONE;
    }
}
