#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/file/atomic_file.h"
#include "io/file/small_file.h"
#include "support/samples.h"

/* These two functions take the place of the C library's, to play another file system. */
static bool lacks_unnamed_files;
static int sync_error;

int open(const char *path, int flags, ...)
{
    bool is_unnamed = (flags & O_TMPFILE) == O_TMPFILE;
    if (is_unnamed && lacks_unnamed_files) {
        errno = EOPNOTSUPP;
        return -1;
    }
    va_list arguments;
    va_start(arguments, flags);
    int mode = is_unnamed || (flags & O_CREAT) != 0 ? va_arg(arguments, int) : 0;
    va_end(arguments);
    return openat(AT_FDCWD, path, flags, mode);
}

int fsync(int descriptor)
{
    (void)descriptor;
    errno = sync_error;
    return sync_error != 0 ? -1 : 0;
}

static void check_file(const char *path, const char *expected)
{
    byte_buffer contents = {0};
    assert_int_equal(small_file_read(path, 100, &contents, NULL), ROWMILL_OK);
    assert_string_equal(contents.data, expected);
    buffer_free(&contents);
}

static size_t count_hidden_files(void)
{
    glob_t hidden = {0};
    size_t count = glob(".[!.]*", 0, NULL, &hidden) == 0 ? hidden.gl_pathc : 0;
    globfree(&hidden);
    return count;
}

static atomic_file *start(const char *path, const char *text)
{
    atomic_file *file = NULL;
    assert_int_equal(atomic_file_open(path, &file, NULL), ROWMILL_OK);
    assert_int_equal(atomic_file_write(file, text_of(text), NULL), ROWMILL_OK);
    return file;
}

static void a_file_is_replaced_with_or_without_unnamed_files(void **state)
{
    (void)state;
    for (int lacks = 1; lacks >= 0; lacks--) {
        lacks_unnamed_files = lacks;
        write_file("out", TEXT("old"));
        assert_int_equal(chmod("out", 0640), 0);
        atomic_file_discard(start("out", "lost"));
        atomic_file *file = start("out", "new");
        check_file("out", "old");
        assert_true(!lacks || count_hidden_files() == 1);
        assert_int_equal(atomic_file_commit(file, NULL), ROWMILL_OK);
        check_file("out", "new");
        assert_int_equal(count_hidden_files(), 0);
        struct stat replaced;
        assert_int_equal(stat("out", &replaced), 0);
        assert_int_equal(replaced.st_mode & 0777, 0640);
    }
}

static void links_are_followed_whether_or_not_the_file_exists(void **state)
{
    (void)state;
    assert_int_equal(mkdir("sub", 0777), 0);
    assert_int_equal(symlink("sub/second", "first"), 0);
    assert_int_equal(symlink("out", "sub/second"), 0);
    assert_int_equal(atomic_file_commit(start("first", "new"), NULL), ROWMILL_OK);
    check_file("sub/out", "new");
    assert_int_equal(atomic_file_commit(start("first", "newer"), NULL), ROWMILL_OK);
    check_file("sub/out", "newer");
}

static void a_missing_folder_and_a_folder_itself_are_refused(void **state)
{
    (void)state;
    atomic_file *file = NULL;
    rowmill_error error;
    assert_int_equal(atomic_file_open("none/out", &file, &error), ROWMILL_IO_ERROR);
    assert_int_equal(error.system_code, ENOENT);
    assert_int_equal(atomic_file_open(".", &file, &error), ROWMILL_IO_ERROR);
    assert_int_equal(error.system_code, EISDIR);
}

static void only_a_file_that_replaces_another_is_synced(void **state)
{
    (void)state;
    sync_error = EIO;
    assert_int_equal(atomic_file_commit(start("out", "old"), NULL), ROWMILL_OK);
    assert_int_equal(atomic_file_commit(start("out", "new"), NULL), ROWMILL_IO_ERROR);
    sync_error = 0;
    check_file("out", "old");
    assert_int_equal(count_hidden_files(), 0);
}

static void a_name_for_a_descriptor_appends_as_the_descriptor_does(void **state)
{
    (void)state;
    write_file("log", TEXT("old "));
    int descriptor = open("log", O_WRONLY | O_APPEND);
    char path[32];
    (void)snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    assert_int_equal(symlink(path, "link"), 0);
    atomic_file *file = start("link", "new");
    assert_null(atomic_file_final_path(file));
    assert_int_equal(atomic_file_commit(file, NULL), ROWMILL_OK);
    check_file("log", "old new");
    assert_int_equal(close(descriptor), 0);
    assert_int_equal(atomic_file_open(path, &file, NULL), ROWMILL_IO_ERROR);
}

typedef struct {
    int descriptor;
    size_t size;
} pipe_reader;

static void *count_bytes(void *context)
{
    pipe_reader *reader = context;
    char bytes[100];
    for (ssize_t size; (size = read(reader->descriptor, bytes, sizeof bytes)) > 0;)
        reader->size += (size_t)size;
    return NULL;
}

static void a_write_waits_on_a_non_blocking_pipe(void **state)
{
    (void)state;
    static char bytes[MIB];
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(fcntl(ends[1], F_SETFL, O_NONBLOCK), 0);
    atomic_file *file = NULL;
    assert_int_equal(atomic_file_open_descriptor(ends[1], "pipe", &file, NULL), ROWMILL_OK);
    close(ends[1]);
    pipe_reader reader = {.descriptor = ends[0]};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, count_bytes, &reader), 0);
    assert_int_equal(atomic_file_write(file, (rowmill_text){bytes, MIB}, NULL), ROWMILL_OK);
    assert_int_equal(atomic_file_commit(file, NULL), ROWMILL_OK);
    assert_int_equal(pthread_join(thread, NULL), 0);
    close(ends[0]);
    assert_int_equal(reader.size, MIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_file_is_replaced_with_or_without_unnamed_files),
        scratch_test(links_are_followed_whether_or_not_the_file_exists),
        scratch_test(a_missing_folder_and_a_folder_itself_are_refused),
        scratch_test(only_a_file_that_replaces_another_is_synced),
        scratch_test(a_name_for_a_descriptor_appends_as_the_descriptor_does),
        scratch_test(a_write_waits_on_a_non_blocking_pipe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
