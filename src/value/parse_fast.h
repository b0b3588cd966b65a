/* Inline readers for the usual spelling of each type.
 *
 * A quick reader accepts only text that would teach its column's evidence nothing, and gives what
 * value_read gives. It may decline any text; the caller then takes the general path. Each may read
 * up to 32 bytes from the start of the text, whatever its size, and may write to `out` when it
 * declines. */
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

enum {
    FAST_BEYOND_FLOAT64 = 1, /* Integers above 2^53. */
    FAST_ANY_MAGNITUDE = 2,  /* Floats of any size and scale. */
    FAST_ROUNDS = 4,         /* Floats that lose digits. */
    FAST_ZONED = 8           /* Timestamps with a zone, and no others. */
};

/* What a column has already seen, and so may take quickly. */
typedef struct {
    uint8_t integer_digits;
    uint8_t flags;
    union {
        uint8_t scale;      /* Of floats. */
        uint8_t small_size; /* Of integers: their digits, if that is at most 4, else 0. */
    };
    uint8_t mark; /* The decimal mark as load_digits gives it, or 0 for none. */
} fast_bounds;

/* The reader for a column of `type`. `seen` is NULL if the type is declared or frozen by a user. */
fast_parser fast_parser_choose(value_type type, const evidence *seen, const spelling *written,
                               fast_bounds *bounds);

/* Numbers of more than a word, and those with an exponent. */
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

/* Neither 007 nor -0 is an integer. One comparison, so that a mere 0 takes no branch of its own. */
HOT_INLINE bool starts_with_needless_zero(uint64_t digits, size_t text_size)
{
    return byte_at(digits, 0) < (unsigned)(text_size > 1);
}

/* One to four digits without a sign: load_digits and non_digits on half a word. */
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
    /* The branch follows the column, not the length of each value. */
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

/* How to read a word whose decimal mark is in a certain byte. */
typedef struct {
    uint64_t mark_bit;    /* The lowest of that byte. */
    uint64_t before_mark; /* The bytes of the integer part. */
    uint64_t limits;      /* For bytes_above: 9, but 0 for the mark. */
    uint64_t scale;
    double divisors[4]; /* By the sign; padded so that an entry is 64 bytes. */
} mark_place;

#define MARK_PLACE(byte, power)                                                          \
    {                                                                                    \
        1ULL << 8 * (byte), (1ULL << 8 * (byte)) - 1, EACH_BYTE(9) ^ 9ULL << 8 * (byte), \
            7 - (byte),                                                                  \
        {                                                                                \
            (power), -(power)                                                            \
        }                                                                                \
    }

/* A mark may not come last, so that place stands for a number without one. */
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
    if (UNLIKELY((loaded & 0xF0FF) == 0) && count > 1) /* A zero before a digit. */
        return false;

    /* Both marks lack the bit that is 0x10 in every digit, so load_digits has set it. */
    uint64_t word = first_digits(loaded, count);
    const mark_place *place = &MARK_PLACES[lowest_bit((word & EACH_BYTE(0x10)) | 1ULL << 63) / 8];
    word ^= place->mark_bit * bounds.mark;
    if (UNLIKELY(bytes_above(word, place->limits) != 0))
        return parse_fast_long_float64(text, bounds, out);

    /* Adding 255 times the digits before the mark moves them up a byte, over it. */
    uint64_t digits = eight_digits(word + (word & place->before_mark) * 255);
    *out = (double)(int64_t)digits / place->divisors[negative];
    return place->scale <= bounds.scale && fabs(*out) < FLOAT_POWERS[bounds.integer_digits];
}

/* Compares eight bytes with a model of zeros and marks, and the digits with those of `greatest`.
 * Gives the digit_pairs, and adds bits to `faults` if they do not match. */
HOT_INLINE uint64_t match_fields(const char *text, const char model[8], const char greatest[8],
                                 uint64_t *faults)
{
    uint64_t digits = load_word(text) ^ load_word(model);
    *faults |= bytes_above(digits, load_word(greatest) ^ load_word(model));
    return digit_pairs(digits);
}

/* YYYY-MM-DD. Leap days, and years that would tell against nanoseconds, are declined. */
HOT_INLINE bool parse_fast_days(const char *text, int32_t *out)
{
    uint64_t faults = 0;
    unsigned century = byte_at(match_fields(text, "0000-00-", "9999-99-", &faults), 0);
    uint64_t fields = match_fields(text + 2, "00-00-00", "99-99-99", &faults);
    unsigned year = century * 100 + byte_at(fields, 0);
    unsigned month = byte_at(fields, 3);
    unsigned day = byte_at(fields, 6);
    if (UNLIKELY(faults != 0 || year < FIRST_NANOSECOND_YEAR || year > LAST_NANOSECOND_YEAR ||
                 !is_common_day(month, day)))
        return false;
    *out = days_since_1970(year, month, day);
    return true;
}

HOT_INLINE bool parse_fast_date(rowmill_text text, int32_t *out)
{
    return text.size == strlen("YYYY-MM-DD") && parse_fast_days(text.data, out);
}

/* Takes Z, or an offset such as +01:00, off the end of a text of at least eight bytes. */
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

/* A point and one to six digits. */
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
    uint64_t faults = 0;
    uint64_t fields = match_fields(text.data + 11, "00:00:00", "29:59:59", &faults);
    unsigned clock = (byte_at(fields, 0) * 60 + byte_at(fields, 3)) * 60 + byte_at(fields, 6);
    if (UNLIKELY(faults != 0 || clock >= SECONDS_PER_DAY ||
                 (text.data[10] != 'T' && text.data[10] != ' ') ||
                 !parse_fast_days(text.data, &days)))
        return false;
    *out = ((int64_t)days * SECONDS_PER_DAY + clock - offset) * 1000000 + microseconds;
    return true;
}

#endif
