#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "io/file/atomic_file.h"
#include "io/file/small_file.h"
#include "rowmill/adapter.h"
#include "support/samples.h"

static const decoded_input_settings alone = {0};

static rowmill_source *source_of_path(const char *path)
{
    rowmill_source *source = rowmill_source_new();
    rowmill_error error;
    if (rowmill_source_add_path(source, path, &error) != ROWMILL_OK)
        fail_msg("%s", error.message);
    return source;
}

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
    check_path_fails("d", EISDIR);
    check_path_fails("*", EISDIR);
}

static void a_path_stays_the_same_file_in_another_directory(void **state)
{
    (void)state;
    write_file("a.csv", TEXT("a\n"));
    assert_int_equal(mkdir("d", 0700) | symlink("../a.csv", "d/link"), 0);
    rowmill_source *source = source_of_path("a.csv");
    assert_int_equal(chdir("d"), 0);
    write_file("a.csv", TEXT("other\n"));
    check_input(source, 0, alone, TEXT("a\n"));
    assert_int_equal(source_stored_size(source, 0), 2);
    assert_true(source_includes_file(source, "link"));
    assert_false(source_includes_file(source, "a.csv"));
    assert_false(source_has_pipe(source));
    rowmill_source_free(source);
}

static void a_descriptor_is_read_from_its_position(void **state)
{
    (void)state;
    write_file("a.csv", TEXT("title\na\n"));
    int descriptor = open("a.csv", O_RDONLY);
    assert_int_equal(lseek(descriptor, 6, SEEK_SET), 6);
    rowmill_source *source = rowmill_source_new();
    assert_int_equal(rowmill_source_add_descriptor(source, "in", descriptor, NULL), ROWMILL_OK);
    close(descriptor);
    assert_false(source_has_pipe(source));
    check_input(source, 0, alone, TEXT("a\n"));
    check_input(source, 0, alone, TEXT("a\n"));
    assert_int_equal(rowmill_source_add_descriptor(source, "in", -1, NULL), ROWMILL_IO_ERROR);
    rowmill_source_free(source);
}

static void a_file_that_shrinks_is_an_error(void **state)
{
    (void)state;
    write_file("a.csv", TEXT("a\n1\n2\n"));
    rowmill_source *source = source_of_path("a.csv");
    decoded_input *input = open_decoded_input(source, 0, alone);
    assert_int_equal(truncate("a.csv", 4), 0);
    char bytes[16];
    size_t got;
    rowmill_error error;
    assert_int_equal(decoded_input_read(input, 0, bytes, sizeof bytes, &got, &error),
                     ROWMILL_IO_ERROR);
    assert_contains(error.message, "a.csv: the file has changed");
    decoded_input_close(input);
    rowmill_source_free(source);
}

static void a_file_that_is_replaced_is_an_error(void **state)
{
    (void)state;
    write_file("a.csv", TEXT("a\n"));
    rowmill_source *source = source_of_path("a.csv");
    write_file("a.csv", TEXT("a\n1\n"));
    check_input(source, 0, alone, TEXT("a\n1\n"));
    decoded_input *input = open_decoded_input(source, 0, alone);
    write_file("b.csv", TEXT("a\n2\n"));
    assert_int_equal(rename("b.csv", "a.csv"), 0);
    assert_int_equal(decoded_input_check_unchanged(input, NULL), ROWMILL_IO_ERROR);
    decoded_input_close(input);
    check_input_fails(source, 0, alone, ROWMILL_IO_ERROR, "replaced");
    rowmill_source_free(source);
}

static void a_named_pipe_is_read_and_replayed(void **state)
{
    (void)state;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    rowmill_source *source = source_of_path("pipe");
    write_file("pipe", TEXT("a\n1\n"));
    assert_true(source_has_pipe(source));
    assert_int_equal(source_stored_size(source, 0), -1);
    check_input(source, 0, alone, TEXT("a\n1\n"));
    check_input(source, 0, alone, TEXT("a\n1\n"));
    rowmill_source_free(source);
}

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

static void a_whole_file_has_a_limit(void **state)
{
    (void)state;
    write_file("a.dtd", TEXT("12345"));
    byte_buffer contents = {0};
    assert_int_equal(small_file_read("a.dtd", 5, &contents, NULL), ROWMILL_OK);
    assert_int_equal(small_file_read("a.dtd", 4, &contents, NULL), ROWMILL_LIMIT_ERROR);
    assert_int_equal(small_file_read("b.dtd", 4, &contents, NULL), ROWMILL_IO_ERROR);
    buffer_free(&contents);
}

static void a_file_that_is_no_plugin_is_refused(void **state)
{
    (void)state;
    const rowmill_adapter *adapter;
    rowmill_error error;
    assert_int_equal(rowmill_adapter_load("a.so", &adapter, &error), ROWMILL_IO_ERROR);
    write_file("a.so", TEXT("text"));
    assert_int_equal(rowmill_adapter_load("a.so", &adapter, &error), ROWMILL_PLAN_ERROR);
    assert_contains(error.message, "a.so");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(globs_match_in_byte_order),
        scratch_test(a_path_stays_the_same_file_in_another_directory),
        scratch_test(a_descriptor_is_read_from_its_position),
        scratch_test(a_file_that_shrinks_is_an_error),
        scratch_test(a_file_that_is_replaced_is_an_error),
        scratch_test(a_named_pipe_is_read_and_replayed),
        scratch_test(an_output_appears_whole_or_not_at_all),
        scratch_test(a_whole_file_has_a_limit),
        scratch_test(a_file_that_is_no_plugin_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
