#include <errno.h>
#include <unistd.h>

#include "support/samples.h"

static void check_matches(const char *pattern, const char *expected)
{
    rowmill_source *source = source_of_path(pattern);
    byte_buffer names = {0};
    for (size_t i = 0; i < source_count(source); i++)
        assert_true(buffer_print(&names, "%s%s", i > 0 ? " " : "", source_name(source, i)));
    assert_string_equal(names.data, expected);
    buffer_free(&names);
    rowmill_source_free(source);
}

static void check_path_fails(const char *path, int code)
{
    rowmill_source *source = rowmill_source_new();
    rowmill_error error;
    assert_int_equal(rowmill_source_add_path(source, path, &error), ROWMILL_IO_ERROR);
    assert_int_equal(error.system_code, code);
    assert_int_equal(source_count(source), 0);
    rowmill_source_free(source);
}

static void globs_match_in_byte_order(void **state)
{
    (void)state;
    assert_int_equal(mkdir("d", 0700) | mkdir("d/[e]", 0700) | symlink("..", "d/loop"), 0);
    const char *const files[] = {"b.csv", "Z.csv", "[b].csv", "d/c.csv", "d/[e]/f.csv", "d/g.txt"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        write_file(files[i], TEXT("a\n"));
    check_matches("*.csv", "Z.csv [b].csv b.csv");
    check_matches("[b].csv", "[b].csv");
    check_matches("**/?.csv", "Z.csv b.csv d/[e]/f.csv d/c.csv");
    check_matches("d/**", "d/[e]/f.csv d/c.csv d/g.txt");
    check_matches("**/**/f.csv", "d/[e]/f.csv");
    check_path_fails("*.xml", ENOENT);
    check_path_fails("none/**/*.csv", ENOENT);
    check_path_fails("a.xml", ENOENT);
    check_path_fails("", ENOENT);
    check_matches("d", "d/[e]/f.csv d/c.csv d/g.txt d/loop/Z.csv d/loop/[b].csv d/loop/b.csv");
    check_matches("d/*]", "d/[e]/f.csv");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(globs_match_in_byte_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
