#include "support.h"
#include "value/parse_lanes.h"

static const char ALPHABET[] = "0019-.,/:\xB5";

/* Returns how many of the two parsers accepted the text. */
static int check_against_fast_parsers(const char *bytes, size_t size, fast_bounds bounds)
{
    rowmill_text text = {bytes, size};
    word_lanes words = {load_word(bytes)}, integers, reals;
    flag_lanes sizes = {(int64_t)size};
    fast_bounds whole = {.integer_digits = bounds.integer_digits};
    bool is_integer = parse_fast_int64_each(words, sizes, whole, &integers)[0] != 0;
    bool is_real = parse_fast_float64_each(words, sizes, bounds, &reals)[0] != 0;
    if (is_integer) {
        int64_t expected = 0;
        assert_true(parse_fast_int64(text, whole, &expected));
        assert_int_equal(integers[0], expected);
    }
    if (is_real) {
        double expected = 0;
        assert_true(parse_fast_float64(text, bounds, &expected));
        assert_int_equal(reals[0], load_word(&expected));
    }
    return is_integer + is_real;
}

static void lanes_accept_only_what_the_fast_parsers_read_the_same(void **state)
{
    (void)state;
    uint64_t seed = 1;
    int taken = 0;
    for (int round = 0; round < 1000000; round++) {
        char bytes[64] = {0};
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        uint64_t bits = seed >> 8;
        for (size_t at = 0; at < 10; at++, bits /= 24)
            bytes[at] = (char)(bits % 24 < 10 ? ALPHABET[bits % 24] : (char)('0' + bits % 24 % 10));
        fast_bounds bounds = {.integer_digits = (uint8_t)(round % 11),
                              .scale = (uint8_t)(round % 13),
                              .mark = (uint8_t)(round % 7 == 0 ? 0 : ".,"[round % 2] ^ '0')};
        taken += check_against_fast_parsers(bytes, bits % 10, bounds);
    }
    assert_true(taken > 100000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_accept_only_what_the_fast_parsers_read_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
