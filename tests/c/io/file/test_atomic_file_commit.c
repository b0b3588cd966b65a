#include <errno.h>
#include <glob.h>
#include <unistd.h>

#include "io/file/atomic_file.h"
#include "io/file/small_file.h"
#include "support/samples.h"

static void check_file(const char *path, const char *expected)
{
    byte_buffer contents = {0};
    assert_int_equal(small_file_read(path, 100, &contents, NULL), ROWMILL_OK);
    assert_string_equal(contents.data, expected);
    buffer_free(&contents);
}

static void an_output_appears_whole_or_not_at_all(void **state)
{
    (void)state;
    write_file("out", TEXT("old"));
    assert_int_equal(symlink("out", "link"), 0);
    atomic_file *file = NULL;
    assert_int_equal(atomic_file_open("out", &file, NULL), ROWMILL_OK);
    assert_int_equal(atomic_file_write(file, TEXT("lost"), NULL), ROWMILL_OK);
    atomic_file_discard(file);
    assert_int_equal(atomic_file_open("link", &file, NULL), ROWMILL_OK);
    assert_int_equal(atomic_file_write(file, TEXT("new"), NULL), ROWMILL_OK);
    check_file("out", "old");
    assert_int_equal(atomic_file_commit(file, NULL), ROWMILL_OK);
    check_file("out", "new");
    glob_t hidden;
    assert_int_equal(glob(".[!.]*", 0, NULL, &hidden), GLOB_NOMATCH);

    rowmill_error error;
    assert_int_equal(atomic_file_open("none/out", &file, &error), ROWMILL_IO_ERROR);
    assert_int_equal(error.system_code, ENOENT);
    assert_int_equal(atomic_file_open(".", &file, &error), ROWMILL_IO_ERROR);
    assert_int_equal(error.system_code, EISDIR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(an_output_appears_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
