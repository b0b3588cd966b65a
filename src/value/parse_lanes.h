/* Vector versions of the fast parsers, which parse a whole register of short numbers at once. Only
 * *_kernel.c files include this.
 *
 * Each lane does what parse_fast.h does with one word, and accepts nothing that it would
 * decline. */
#ifndef VALUE_PARSE_LANES_H
#define VALUE_PARSE_LANES_H

#include "simd/simd.h"
#include "value/parse_fast.h"

typedef uint16_t pair_lanes __attribute__((vector_size(sizeof(flag_lanes))));
typedef uint32_t four_lanes __attribute__((vector_size(sizeof(flag_lanes))));
typedef uint64_t word_lanes __attribute__((vector_size(sizeof(flag_lanes))));
typedef double float_lanes __attribute__((vector_size(sizeof(flag_lanes))));

enum { WORD_LANES = sizeof(flag_lanes) / sizeof(uint64_t) };

typedef struct {
    word_lanes negative; /* All ones if the number has a minus sign, and otherwise 0. */
    word_lanes loaded;   /* The bytes after the sign, as load_digits gives them. */
    word_lanes digits;   /* The same bytes, as first_digits gives them. */
    word_lanes others;   /* The bytes that non_digits marks. */
    flag_lanes count;    /* The size without the sign. */
    flag_lanes fits;     /* All ones if the text fits in a word and is more than a sign. */
} number_lanes;

HOT_INLINE number_lanes split_signs(word_lanes words, flag_lanes sizes)
{
    number_lanes numbers = {.negative = (word_lanes)((words & 0xFF) == '-')};
    numbers.count = sizes + (flag_lanes)numbers.negative;
    numbers.fits = (numbers.count > 0) & (sizes <= 8);
    numbers.loaded = words >> (numbers.negative & 8) ^ EACH_BYTE('0');
    numbers.digits = numbers.loaded << (-(word_lanes)numbers.count << 3 & 63);
    numbers.others = ((numbers.digits + EACH_BYTE(0x7F - 9)) | numbers.digits) & EACH_BYTE(0x80);
    return numbers;
}

HOT_INLINE word_lanes eight_digits_each(word_lanes digits)
{
    pair_lanes pairs = (pair_lanes)digits * (1 + (10 << 8)) >> 8;
    four_lanes fours = (four_lanes)pairs * (1 + (100 << 16)) >> 16;
    return ((word_lanes)(fours * 10000) & UINT32_MAX) + ((word_lanes)fours >> 32);
}

/* Converts integers below 2^52. Such an integer, placed in the mantissa of the double 2^52, gives
 * exactly their sum. */
HOT_INLINE float_lanes to_doubles(word_lanes integers)
{
    return (float_lanes)(integers | 0x4330000000000000) - 0x1p52;
}

/* Each parser takes the first eight bytes and the size of one text in each lane. It returns all
 * ones in the lanes that it has parsed. */

HOT_INLINE flag_lanes parse_fast_int64_each(word_lanes words, flag_lanes sizes, fast_bounds bounds,
                                            word_lanes *out)
{
    number_lanes numbers = split_signs(words, sizes);
    word_lanes magnitude = eight_digits_each(numbers.digits);
    *out = (magnitude ^ numbers.negative) - numbers.negative;
    flag_lanes has_needless_zero = ((numbers.loaded & 0xFF) == 0) & (sizes > 1);
    return numbers.fits & (numbers.others == 0) & ~has_needless_zero &
           ((flag_lanes)magnitude < (int64_t)INTEGER_POWERS[MIN(bounds.integer_digits, 8)]);
}

HOT_INLINE flag_lanes parse_fast_float64_each(word_lanes words, flag_lanes sizes,
                                              fast_bounds bounds, word_lanes *out)
{
    number_lanes numbers = split_signs(words, sizes);
    word_lanes others = numbers.others, is_whole = (word_lanes)(others == 0);
    word_lanes mark_bit = (others & -others) >> 7;
    word_lanes mark = ((mark_bit << 8) - mark_bit) & EACH_BYTE(bounds.mark);
    flag_lanes has_only_mark =
        ((numbers.digits & ((others << 1) - (others >> 7))) == mark) & ((flag_lanes)others >= 0);

    word_lanes before_mark = numbers.digits & (mark_bit - 1) & ~is_whole;
    word_lanes digits = eight_digits_each(numbers.digits - mark + (before_mark << 8) - before_mark);
    /* A word with a 1 at the mark's position, read as digits, is ten to the power of the scale. */
    word_lanes power = eight_digits_each(mark_bit) - is_whole;
    float_lanes magnitude = to_doubles(digits) / to_doubles(power);
    *out = (word_lanes)magnitude | numbers.negative << 63;

    flag_lanes has_needless_zero = ((numbers.loaded & 0xF0FF) == 0) & (numbers.count > 1);
    return numbers.fits & has_only_mark & ~has_needless_zero &
           ((flag_lanes)power <= (int64_t)INTEGER_POWERS[MIN(bounds.scale, 8)]) &
           (magnitude < FLOAT_POWERS[MIN(bounds.integer_digits, 8)]);
}

#endif
