#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "support.h"
#include "value/print.h"

static uint64_t next_random(uint64_t *seed)
{
    *seed ^= *seed << 13;
    *seed ^= *seed >> 7;
    return *seed ^= *seed << 17;
}

static void integers_are_printed_as_printf_does(void **state)
{
    (void)state;
    char text[PRINT_CAPACITY];
    char expected[PRINT_CAPACITY];
    uint64_t seed = 1;
    uint64_t power = 1;
    for (int i = 0; i < 20000; i++) {
        uint64_t value = i < 40 ? power - (uint64_t)(i % 2) : next_random(&seed) >> i % 64;
        power *= i % 2 == 1 ? 10 : 1;
        *print_unsigned(text, value) = '\0';
        (void)snprintf(expected, sizeof expected, "%" PRIu64, value);
        assert_string_equal(text, expected);
        *print_signed(text, (int64_t)value) = '\0';
        (void)snprintf(expected, sizeof expected, "%" PRId64, (int64_t)value);
        assert_string_equal(text, expected);
    }
}

/* The text must be the same number as the first of printf's that reads back. */
static void check_float(double value, bool is_single)
{
    if (!isnormal(value))
        return;
    char text[PRINT_CAPACITY];
    char expected[PRINT_CAPACITY];
    *(is_single ? print_float32(text, (float)value) : print_float64(text, value)) = '\0';
    for (int digits = is_single ? 6 : 15; digits <= 17; digits++) {
        (void)snprintf(expected, sizeof expected, "%.*g", digits, value);
        if ((is_single ? strtof(expected, NULL) : strtod(expected, NULL)) == value)
            break;
    }
    if (strtold(text, NULL) != strtold(expected, NULL) || strpbrk(text, ".e") == NULL)
        fail_msg("%s is not %s", text, expected);
}

static void floats_have_the_fewest_digits_that_read_back(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < 30000; i++) {
        double digits = (double)(next_random(&seed) >> (11 + i % 53));
        double values[] = {ldexp(digits, i % 900 - 450), digits * pow(10, i % 60 - 30),
                           -ldexp(1, i % 2100 - 1075), nextafter(pow(10, i % 600 - 300), 0)};
        for (size_t at = 0; at < COUNT_OF(values); at++) {
            check_float(values[at], false);
            check_float((float)values[at], true);
        }
    }
}

static void floats_are_laid_out_with_a_point_or_an_exponent(void **state)
{
    (void)state;
    static const char *const TEXTS[] = {"0.0",      "-0.0",      "100.0",  "0.00001",
                                        "1.5e-10",  "5e-324",    "1e+15",  "NaN",
                                        "Infinity", "-Infinity", "1e+300", "9007199254740992.0"};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        char text[PRINT_CAPACITY];
        *print_float64(text, strtod(TEXTS[i], NULL)) = '\0';
        assert_string_equal(text, TEXTS[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_printed_as_printf_does),
        cmocka_unit_test(floats_have_the_fewest_digits_that_read_back),
        cmocka_unit_test(floats_are_laid_out_with_a_point_or_an_exponent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
