#include "io/file/small_file.h"
#include "support/samples.h"

static void a_small_file_has_a_size_limit(void **state)
{
    (void)state;
    write_file("a.dtd", TEXT("12345"));
    byte_buffer contents = {0};
    assert_int_equal(small_file_read("a.dtd", 5, &contents, NULL), ROWMILL_OK);
    assert_int_equal(small_file_read("a.dtd", 4, &contents, NULL), ROWMILL_LIMIT_ERROR);
    assert_int_equal(small_file_read("b.dtd", 4, &contents, NULL), ROWMILL_IO_ERROR);
    buffer_free(&contents);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_small_file_has_a_size_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
