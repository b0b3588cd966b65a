#include <stdlib.h>

#include "simd/kernel.h"
#include "support.h"

static uint32_t draw(uint64_t *seed, size_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*seed >> 33) % bound);
}

static void check_utf8(const char *bytes, size_t size)
{
    rowmill_text text = {bytes, size};
    size_t expected = text_find_invalid_utf8(text);
    for (kernel_id kernel = 0; kernel < KERNEL_COUNT; kernel++)
        if (kernel_is_supported(kernel))
            assert_int_equal(KERNEL_PICK(find_invalid_utf8, kernel)(text), expected);
}

static void every_kernel_judges_every_pair_of_bytes_alike(void **state)
{
    (void)state;
    static const char *const tails[] = {"aa", "\x80z", "\xBF\x80"};
    char bytes[300];
    for (unsigned pair = 0x7000; pair <= 0xFFFF; pair++) {
        for (size_t tail = 0; tail < COUNT_OF(tails); tail++) {
            memset(bytes, 'a', sizeof bytes);
            char *sequence = bytes + 70 + pair % 127;
            sequence[0] = (char)(pair >> 8);
            sequence[1] = (char)pair;
            memcpy(sequence + 2, tails[tail], 2);
            check_utf8(bytes, sizeof bytes);
        }
    }
}

static void every_kernel_locates_invalid_utf8_in_mixed_text(void **state)
{
    (void)state;
    static const uint32_t limits[] = {0x80, 0x800, 0xD800, 0x110000};
    uint64_t seed = 1;
    for (int round = 0; round < 8000; round++) {
        char drawn[704];
        size_t size = 1 + draw(&seed, 700), widths = 1 + draw(&seed, 4), shift = draw(&seed, 64);
        for (size_t at = 0; at < size;) {
            uint32_t code_point = draw(&seed, limits[draw(&seed, widths)]);
            at += utf8_encode(code_point >> 11 == 0x1B ? 'a' : code_point, drawn + at);
        }
        if (round % 4 != 0)
            drawn[draw(&seed, size)] = (char)draw(&seed, 256);
        char *exact = malloc(shift + size);
        assert_non_null(exact);
        check_utf8(memcpy(exact + shift, drawn, size), size);
        free(exact);
    }
}

static void every_kernel_locates_invalid_utf8_in_long_text_with_few_accents(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int round = 0; round < 300; round++) {
        size_t size = 8 + draw(&seed, 40000);
        char *bytes = malloc(size);
        assert_non_null(bytes);
        memset(bytes, 'a', size);
        for (size_t at = draw(&seed, 300); at + 4 <= size; at += 4 + draw(&seed, 300))
            utf8_encode(round % 2 == 0 ? 0xE9 : 0x1F600, bytes + at);
        for (int fault = 0; fault < round % 3; fault++)
            bytes[draw(&seed, size)] = (char)(128 + draw(&seed, 128));
        check_utf8(bytes, size);
        free(bytes);
    }
}

static void every_kernel_counts_each_kind_of_line_end_once(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (size_t size = 1; size < 600; size++) {
        char *bytes = malloc(size);
        assert_non_null(bytes);
        int64_t expected = 0;
        for (size_t at = size; at-- > 0;) {
            bytes[at] = "\r\na\x8A\x0B"[draw(&seed, 5)];
            bool before_lf = at + 1 < size && bytes[at + 1] == '\n';
            expected += bytes[at] == '\n' || (bytes[at] == '\r' && !before_lf);
        }
        rowmill_text text = {bytes, size};
        for (kernel_id kernel = 0; kernel < KERNEL_COUNT; kernel++)
            if (kernel_is_supported(kernel))
                assert_int_equal(KERNEL_PICK(count_line_ends, kernel)(text), expected);
        free(bytes);
    }
}

static void the_environment_forces_a_kernel_that_the_processor_runs(void **state)
{
    (void)state;
    kernel_id chosen, fastest = KERNEL_SCALAR;
    rowmill_error error;
    for (kernel_id kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        setenv("ROWMILL_KERNEL", kernel_name(kernel), 1);
        rowmill_status status = kernel_choose(&chosen, &error);
        assert_int_equal(status, kernel_is_supported(kernel) ? ROWMILL_OK : ROWMILL_PLAN_ERROR);
        if (status == ROWMILL_OK) {
            assert_int_equal(chosen, kernel);
            fastest = kernel;
        }
    }
    setenv("ROWMILL_KERNEL", "mmx", 1);
    assert_int_equal(kernel_choose(&chosen, &error), ROWMILL_PLAN_ERROR);
    assert_non_null(strstr(error.message, "\"mmx\" is not scalar"));
    unsetenv("ROWMILL_KERNEL");
    assert_int_equal(kernel_choose(&chosen, &error), ROWMILL_OK);
    assert_int_equal(chosen, fastest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_judges_every_pair_of_bytes_alike),
        cmocka_unit_test(every_kernel_locates_invalid_utf8_in_mixed_text),
        cmocka_unit_test(every_kernel_locates_invalid_utf8_in_long_text_with_few_accents),
        cmocka_unit_test(every_kernel_counts_each_kind_of_line_end_once),
        cmocka_unit_test(the_environment_forces_a_kernel_that_the_processor_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
