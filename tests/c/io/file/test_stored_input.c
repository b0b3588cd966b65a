#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "support/samples.h"

static const decoded_input_settings alone = {0};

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
    assert_int_equal(decoded_input_read(input, 0, INT64_MAX, bytes, sizeof bytes, &got, &error),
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
    assert_int_equal(decoded_input_check_unchanged(input, &(bool){false}, NULL), ROWMILL_IO_ERROR);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_path_stays_the_same_file_in_another_directory),
        scratch_test(a_descriptor_is_read_from_its_position),
        scratch_test(a_file_that_shrinks_is_an_error),
        scratch_test(a_file_that_is_replaced_is_an_error),
        scratch_test(a_named_pipe_is_read_and_replayed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
