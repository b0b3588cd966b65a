/* Inline parsers for the usual spelling of each type.
 *
 * A fast parser accepts only text that would leave its column's evidence unchanged, so the caller
 * can skip type inference for that value. It gives the same result as value_read. It may decline
 * any text, and the caller then takes the slow path.
 *
 * Each parser may read up to 32 bytes from the start of the text, whatever its size, and may write
 * to `out` even when it declines. */
#ifndef VALUE_PARSE_FAST_H
#define VALUE_PARSE_FAST_H

#include <math.h>

#include "value/calendar.h"
#include "value/digits.h"
#include "value/infer.h"

typedef enum {
    FAST_NONE,
    FAST_BOOL,
    FAST_INT64,
    FAST_FLOAT64,
    FAST_DATE,
    FAST_TIMESTAMP
} fast_parser;

/* The flags of fast_bounds. Each names values that the parser may accept. */
enum {
    FAST_BEYOND_FLOAT64 = 1, /* Integers above 2^53. */
    FAST_ANY_MAGNITUDE = 2,  /* Floats of any size and scale. */
    FAST_ROUNDS = 4,         /* Floats that lose digits when they are rounded. */
    FAST_ZONED = 8           /* Timestamps with a zone, instead of those without one. */
};

/* The range of values that a column has already seen, within which a fast parser may accept
 * text. */
typedef struct {
    uint8_t integer_digits;
    uint8_t flags;
    union {
        uint8_t scale; /* For floats, the most decimal places. */
        /* For integers, integer_digits if that is at most 4, and otherwise 0. */
        uint8_t small_size;
    };
    uint8_t mark; /* The decimal mark as load_digits gives it, or 0 if no mark is accepted. */
} fast_bounds;

/* Chooses the parser and its bounds for a column of `type`. `seen` is NULL if the user gave the
 * type, so that it is not inferred. */
fast_parser fast_parser_choose(value_type type, const evidence *seen, const spelling *written,
                               fast_bounds *bounds);

/* Does so for numbers that are parsed as int64 or float64, whatever type they are stored as.
 * `written` has been narrowed by `seen`. */
fast_parser fast_parser_for_numbers(value_type type, const evidence *seen, const spelling *written,
                                    fast_bounds *bounds);

/* These out-of-line parsers take numbers of more than eight bytes, and those with an exponent. */
bool parse_fast_long_int64(rowmill_text text, fast_bounds bounds, int64_t *out);
bool parse_fast_long_float64(rowmill_text text, fast_bounds bounds, double *out);

HOT_INLINE bool parse_fast_bool(rowmill_text text, bool *out)
{
    static const char WORDS[2][8] = {"\0\0\0\0true", "\0\0\0false"};
    size_t is_false = text.size - strlen("true");
    if (is_false > 1)
        return false;
    *out = !is_false;
    uint64_t lower_case = load_word(text.data) | EACH_BYTE('a' - 'A');
    return first_digits(lower_case, text.size) == load_word(WORDS[is_false]);
}

/* Neither 007 nor -0 is inferred as an integer. The test is a single comparison, so that a plain 0
 * needs no branch of its own. */
HOT_INLINE bool starts_with_needless_zero(uint64_t digits, size_t text_size)
{
    return byte_at(digits, 0) < (unsigned)(text_size > 1);
}

/* Parses one to four digits without a sign. It does what load_digits and non_digits do, on half a
 * word. */
HOT_INLINE bool parse_fast_small_int64(rowmill_text text, int64_t *out)
{
    uint32_t loaded = (uint32_t)load_word(text.data) ^ 0x30303030;
    uint32_t digits = loaded << (-(text.size * 8) & 31);
    *out = four_digits(digits);
    return (((digits + 0x76767676) | digits) & 0x80808080) == 0 &&
           !starts_with_needless_zero(loaded, text.size);
}

HOT_INLINE bool parse_fast_int64(rowmill_text text, fast_bounds bounds, int64_t *out)
{
    /* This branch depends on the column rather than on each value's length, so it predicts well. */
    if (text.size - 1 < bounds.small_size && LIKELY(parse_fast_small_int64(text, out)))
        return true;
    uint64_t negative = text.data[0] == '-';
    size_t count = text.size - negative;
    if (UNLIKELY(count - 1 >= 8))
        return parse_fast_long_int64(text, bounds, out);
    uint64_t loaded = load_digits(text.data + negative);
    uint64_t digits = first_digits(loaded, count);
    uint64_t magnitude = eight_digits(digits);
    *out = (int64_t)((magnitude ^ -negative) + negative);
    return non_digits(digits) == 0 && !starts_with_needless_zero(loaded, text.size) &&
           magnitude < INTEGER_POWERS[bounds.integer_digits];
}

/* The constants for parsing a word whose decimal mark is in a given byte. */
typedef struct {
    uint64_t mark_bit;    /* The lowest bit of that byte. */
    uint64_t before_mark; /* A mask of the bytes of the integer part. */
    uint64_t limits;      /* The limits for bytes_above: 9 for each digit, and 0 for the mark. */
    uint64_t scale;
    double divisors[4]; /* Indexed by the sign. The last two only pad an entry to 64 bytes. */
} mark_place;

#define MARK_PLACE(byte, power)                                                          \
    {                                                                                    \
        1ULL << 8 * (byte), (1ULL << 8 * (byte)) - 1, EACH_BYTE(9) ^ 9ULL << 8 * (byte), \
            7 - (byte),                                                                  \
        {                                                                                \
            (power), -(power)                                                            \
        }                                                                                \
    }

/* A number may not end in its mark, so the last entry is used for numbers without one. */
static const mark_place MARK_PLACES[8] = {
    MARK_PLACE(0, 1e7), MARK_PLACE(1, 1e6), MARK_PLACE(2, 1e5), MARK_PLACE(3, 1e4),
    MARK_PLACE(4, 1e3), MARK_PLACE(5, 1e2), MARK_PLACE(6, 1e1), {0, 0, EACH_BYTE(9), 0, {1, -1}}};

HOT_INLINE bool parse_fast_float64(rowmill_text text, fast_bounds bounds, double *out)
{
    size_t negative = text.data[0] == '-';
    size_t count = text.size - negative;
    if (UNLIKELY(count - 1 >= 8))
        return parse_fast_long_float64(text, bounds, out);
    uint64_t loaded = load_digits(text.data + negative);
    /* The text starts with a zero and another digit. */
    if (UNLIKELY((loaded & 0xF0FF) == 0) && count > 1)
        return false;

    /* Every ASCII digit has the bit 0x10, and neither '.' nor ',' does. load_digits flips that bit,
     * so here it is set for the mark and for no digit. */
    uint64_t word = first_digits(loaded, count);
    const mark_place *place = &MARK_PLACES[lowest_bit((word & EACH_BYTE(0x10)) | 1ULL << 63) / 8];
    word ^= place->mark_bit * bounds.mark;
    if (UNLIKELY(bytes_above(word, place->limits) != 0))
        return parse_fast_long_float64(text, bounds, out);

    /* Adding 255 times the digits before the mark moves them up one byte, which closes the gap that
     * the mark left. */
    uint64_t digits = eight_digits(word + (word & place->before_mark) * 255);
    *out = (double)(int64_t)digits / place->divisors[negative];
    return place->scale <= bounds.scale && fabs(*out) < FLOAT_POWERS[bounds.integer_digits];
}

/* Checks eight bytes against `model`, such as "00:00:00", in which a zero stands for a digit no
 * greater than the one in `greatest`. Returns the digit_pairs, and sets bits in `mismatches` if the
 * check fails. */
HOT_INLINE uint64_t match_fields(const char *text, const char model[8], const char greatest[8],
                                 uint64_t *mismatches)
{
    uint64_t digits = load_word(text) ^ load_word(model);
    *mismatches |= bytes_above(digits, load_word(greatest) ^ load_word(model));
    return digit_pairs(digits);
}

/* Parses YYYY-MM-DD. It declines leap days, and years outside the range of timestamp[ns], which
 * would change the evidence. */
HOT_INLINE bool parse_fast_days(const char *text, int32_t *out)
{
    uint64_t mismatches = 0;
    unsigned century = byte_at(match_fields(text, "0000-00-", "9999-99-", &mismatches), 0);
    uint64_t fields = match_fields(text + 2, "00-00-00", "99-99-99", &mismatches);
    unsigned year = century * 100 + byte_at(fields, 0);
    unsigned month = byte_at(fields, 3);
    unsigned day = byte_at(fields, 6);
    if (UNLIKELY(mismatches != 0 || year < FIRST_NANOSECOND_YEAR || year > LAST_NANOSECOND_YEAR ||
                 !is_common_day(month, day)))
        return false;
    *out = days_since_1970(year, month, day);
    return true;
}

HOT_INLINE bool parse_fast_date(rowmill_text text, int32_t *out)
{
    return text.size == strlen("YYYY-MM-DD") && parse_fast_days(text.data, out);
}

/* Removes a final Z, or an offset such as +01:00, from a text of at least eight bytes. */
HOT_INLINE bool parse_fast_zone(rowmill_text *text, int64_t *offset)
{
    if (text->data[text->size - 1] == 'Z') {
        text->size--;
        return true;
    }
    uint64_t digits = (load_word(text->data + text->size - 8) ^ load_word("...00:00")) >> 24;
    text->size -= strlen("+00:00");
    char sign = text->data[text->size];
    uint64_t fields = digit_pairs(digits);
    int64_t minutes = byte_at(fields, 0) * 60 + byte_at(fields, 3);
    *offset = sign == '-' ? -60 * minutes : 60 * minutes;
    return bytes_above(digits, load_word("\2\11\0\5\11\0\0")) == 0 && minutes < 24 * 60 &&
           (sign == '+' || sign == '-');
}

/* Parses a point followed by one to six digits. */
HOT_INLINE bool parse_fast_microseconds(const char *text, size_t size, int64_t *out)
{
    if (size < 2 || size > 7)
        return false;
    uint64_t digits = load_digits(text + 1) & (((uint64_t)1 << (8 * (size - 1))) - 1);
    *out = (int64_t)eight_digits(digits << 16);
    return text[0] == '.' && non_digits(digits) == 0;
}

HOT_INLINE bool parse_fast_timestamp(rowmill_text text, fast_bounds bounds, int64_t *out)
{
    const size_t whole_size = strlen("YYYY-MM-DDTHH:MM:SS");
    int64_t offset = 0;
    int64_t microseconds = 0;
    if (text.size < whole_size || ((bounds.flags & FAST_ZONED) && !parse_fast_zone(&text, &offset)))
        return false;
    if (text.size != whole_size &&
        !parse_fast_microseconds(text.data + whole_size, text.size - whole_size, &microseconds))
        return false;

    int32_t days = 0;
    uint64_t mismatches = 0;
    uint64_t fields = match_fields(text.data + 11, "00:00:00", "29:59:59", &mismatches);
    unsigned clock = (byte_at(fields, 0) * 60 + byte_at(fields, 3)) * 60 + byte_at(fields, 6);
    if (UNLIKELY(mismatches != 0 || clock >= SECONDS_PER_DAY ||
                 (text.data[10] != 'T' && text.data[10] != ' ') ||
                 !parse_fast_days(text.data, &days)))
        return false;
    *out = ((int64_t)days * SECONDS_PER_DAY + clock - offset) * 1000000 + microseconds;
    return true;
}

#endif
