/* Writing scans and batches: outputs, threads, and each allocation and system call failed in turn.
 * The linker sends the library's calls to the wrappers here. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "exec/scan/access.h"
#include "exec/scan/prepare.h"
#include "rowmill/builder.h"
#include "rowmill/write.h"
#include "support.h"

typedef enum { ALLOCATION, SYSTEM_CALL } resource;

static atomic_long calls_until_failure[2] = {-1, -1};

static bool fails(resource kind)
{
    bool is_due = calls_until_failure[kind] >= 0 && calls_until_failure[kind]-- == 0;
    if (is_due)
        errno = kind == ALLOCATION ? ENOMEM : EIO;
    return is_due;
}

#define WRAP(kind, type, name, failure, parameters, arguments)    \
    type __real_##name parameters;                                \
    type __wrap_##name parameters                                 \
    {                                                             \
        return fails(kind) ? (failure) : __real_##name arguments; \
    }

WRAP(ALLOCATION, void *, malloc, NULL, (size_t size), (size))
WRAP(ALLOCATION, void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(ALLOCATION, void *, realloc, NULL, (void *old, size_t size), (old, size))
WRAP(ALLOCATION, void *, aligned_alloc, NULL, (size_t alignment, size_t size), (alignment, size))
WRAP(SYSTEM_CALL, ssize_t, write, -1, (int fd, const void *bytes, size_t size), (fd, bytes, size))
WRAP(SYSTEM_CALL, ssize_t, pwrite64, -1, (int fd, const void *bytes, size_t size, off_t offset),
     (fd, bytes, size, offset))
WRAP(SYSTEM_CALL, ssize_t, pread64, -1, (int fd, void *out, size_t size, off_t offset),
     (fd, out, size, offset))
WRAP(SYSTEM_CALL, int, ftruncate64, -1, (int fd, off_t size), (fd, size))

/* The head is cut short, so that an input with late changes is small enough to be written once for
 * every allocation. */
enum { SHORT_HEAD_BYTES = 300 };

__typeof__(segment_parser_parse) __real_segment_parser_parse, __wrap_segment_parser_parse;

parsed_segment *__wrap_segment_parser_parse(segment_parser *parser, const parse_range *range)
{
    parse_range shortened = *range;
    if (parser->settings.infers_head)
        shortened.max_bytes = MIN(range->max_bytes, SHORT_HEAD_BYTES);
    return __real_segment_parser_parse(parser, &shortened);
}

/* Each test runs in an empty folder of its own. */
static int enter_folder(void **state)
{
    char *folder = strdup("write-scan-XXXXXX");
    *state = folder;
    return folder == NULL || mkdtemp(folder) == NULL ? -1 : chdir(folder);
}

static int leave_folder(void **state)
{
    (void)remove("out");
    bool is_gone = chdir("..") == 0 && rmdir(*state) == 0;
    free(*state);
    return is_gone ? 0 : -1;
}

static size_t count_files(void)
{
    size_t count = 0;
    DIR *folder = opendir(".");
    assert_non_null(folder);
    while (readdir(folder) != NULL)
        count++;
    closedir(folder);
    return count - 2;
}

static void put_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0 && fclose(file) == 0);
}

static byte_buffer get_file(const char *path)
{
    byte_buffer bytes = {0};
    char part[4096];
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    for (size_t size = sizeof part; size == sizeof part;) {
        size = fread(part, 1, sizeof part, file);
        assert_true(buffer_append(&bytes, part, size));
    }
    assert_int_equal(fclose(file), 0);
    return bytes;
}

static void check_file(const char *path, rowmill_text expected)
{
    byte_buffer found = get_file(path);
    assert_true(text_equals(buffer_text(&found), expected));
    buffer_free(&found);
}

/* Rows fill the head. After it come a wider number, a new member and a new column. */
static byte_buffer make_input(int row_count)
{
    byte_buffer text = {0};
    for (int i = 0; i < row_count; i++)
        assert_true(buffer_print(&text,
                                 "{\"n\":%d,\"s\":{\"l\":[\"=%d\"]},\"at\":\"2024-01-02T03:04:05."
                                 "123456789\"}\n",
                                 i, i % 3));
    assert_true(buffer_print(&text, "{\"n\":0.5,\"s\":{\"m\":1}}\n{\"late\":true}\n"));
    return text;
}

static rowmill_scan *open_scan(rowmill_text input, const char *lines)
{
    rowmill_options *options = options_from_lines(lines);
    rowmill_scan *scan = scan_of(input, options, NULL);
    assert_non_null(scan);
    rowmill_options_free(options);
    return scan;
}

/* A write takes the head's schema for the whole, so that a short input has late changes. */
static rowmill_scan *open_scan_without_sample(rowmill_text input, const char *lines)
{
    rowmill_scan *scan = open_scan(input, lines);
    rowmill_error error;
    assert_int_equal(scan_lock(scan, &error), ROWMILL_OK);
    assert_int_equal(scan_prepare(scan, &error), ROWMILL_OK);
    scan->binding->full_schema = schema_retain(scan->binding->head_schema);
    scan_unlock(scan);
    return scan;
}

static rowmill_status write_scan(rowmill_scan *scan, rowmill_output *output, const char *lines,
                                 rowmill_error *error)
{
    rowmill_options *options = options_from_lines(lines);
    rowmill_status status = rowmill_scan_write(scan, output, options, error);
    rowmill_options_free(options);
    return status;
}

/* A worker that fails leaves its rows to the ordering thread, which may cut them elsewhere. So only
 * some outputs have the same bytes after that. */
static void fail_each(resource kind, const char *tuning, const char *lines, bool has_same_bytes)
{
    byte_buffer input = make_input(12);
    byte_buffer expected = {0};
    rowmill_options *options = options_from_lines(lines);
    long errors = 0;
    for (long index = -1, left = -1; left < 0; index++) {
        put_file("out", "old");
        rowmill_scan *scan = open_scan_without_sample(buffer_text(&input), tuning);
        rowmill_error error;
        calls_until_failure[kind] = index;
        rowmill_status status =
            rowmill_scan_write(scan, rowmill_output_from_path("out"), options, &error);
        left = atomic_exchange(&calls_until_failure[kind], -1);
        int64_t row_count = rowmill_scan_report(scan, ROWMILL_ROWS_KEPT);
        rowmill_scan_free(scan);
        assert_int_equal(count_files(), 1);
        if (status == ROWMILL_OK) {
            assert_int_equal(row_count, 14);
            if (index < 0)
                expected = get_file("out");
            else if (has_same_bytes)
                check_file("out", buffer_text(&expected));
            continue;
        }
        errors++;
        if (index < 0 || status != (kind == ALLOCATION ? ROWMILL_OUT_OF_MEMORY : ROWMILL_IO_ERROR))
            fail_msg("call %ld: %s", index, error.message);
        check_file("out", TEXT("old"));
    }
    assert_true(errors > 0);
    rowmill_options_free(options);
    buffer_free(&expected);
    buffer_free(&input);
}

#define ONE_THREAD "format=json\nthreads=1\nchunk_size=450"
#define THREE_THREADS "format=json\nthreads=3\nchunk_size=250"
#define PARQUET "to=parquet\nrow_group_size=5\nbloom_filters+=n\ntimestamp_unit=us"

static void a_failed_allocation_leaves_the_old_file(void **state)
{
    (void)state;
    fail_each(ALLOCATION, ONE_THREAD, PARQUET, true);
    fail_each(ALLOCATION, ONE_THREAD, "to=jsonl\ncompression=lz4", true);
    fail_each(ALLOCATION, THREE_THREADS, "to=csv", true);
    fail_each(ALLOCATION, THREE_THREADS, "to=parquet", false);
}

static void a_failed_system_call_leaves_the_old_file(void **state)
{
    (void)state;
    fail_each(SYSTEM_CALL, ONE_THREAD, PARQUET, true);
    fail_each(SYSTEM_CALL, THREE_THREADS, PARQUET, true);
    fail_each(SYSTEM_CALL, THREE_THREADS, "to=csv", true);
    fail_each(SYSTEM_CALL, ONE_THREAD, "to=jsonl", true);
}

static void threads_do_not_change_the_file(void **state)
{
    (void)state;
    static const char *const OUTPUTS[] = {"to=csv\ncompression=zstd", "to=jsonl", "to=parquet",
                                          "to=parquet\nrow_group_size=700"};
    byte_buffer input = make_input(6000);
    for (size_t i = 0; i < COUNT_OF(OUTPUTS); i++) {
        byte_buffer expected = {0};
        for (int threads = 2; threads <= 8; threads *= 2) {
            char tuning[64];
            (void)snprintf(tuning, sizeof tuning, "format=json\nchunk_size=40000\nthreads=%d",
                           threads);
            rowmill_scan *scan = open_scan_without_sample(buffer_text(&input), tuning);
            rowmill_error error;
            if (write_scan(scan, rowmill_output_from_path("out"), OUTPUTS[i], &error) != ROWMILL_OK)
                fail_msg("%s", error.message);
            assert_int_equal(rowmill_scan_report(scan, ROWMILL_PASSES), i == 0 ? 2 : 1);
            rowmill_scan_free(scan);
            if (threads == 2)
                expected = get_file("out");
            check_file("out", buffer_text(&expected));
        }
        buffer_free(&expected);
    }
    buffer_free(&input);
}

typedef struct {
    byte_buffer bytes;
    pthread_t caller;
    int result;
} collector;

static int collect(void *context, const void *bytes, size_t size)
{
    collector *out = context;
    assert_true(pthread_equal(out->caller, pthread_self()));
    assert_true(buffer_append(&out->bytes, bytes, size));
    return out->result;
}

static void a_callback_and_a_descriptor_get_the_bytes(void **state)
{
    (void)state;
    rowmill_scan *scan = open_scan(TEXT("a,b\n1,x\n"), "format=csv");
    collector out = {.caller = pthread_self()};
    rowmill_error error;
    assert_int_equal(
        rowmill_scan_write(scan, rowmill_output_from_callback("a.tsv", collect, &out), NULL, NULL),
        ROWMILL_OK);
    assert_string_equal(out.bytes.data, "a\tb\n1\tx\n");
    out.result = -ENOSPC;
    assert_int_equal(
        rowmill_scan_write(scan, rowmill_output_from_callback("a.pq", collect, &out), NULL, &error),
        ROWMILL_IO_ERROR);
    assert_int_equal(error.system_code, ENOSPC);
    assert_string_equal(error.path, "a.pq");

    put_file("out", "old\n");
    int descriptor = open("out", O_WRONLY | O_APPEND);
    assert_int_equal(
        write_scan(scan, rowmill_output_from_descriptor("", descriptor), "to=jsonl", NULL),
        ROWMILL_OK);
    assert_int_equal(close(descriptor), 0);
    check_file("out", TEXT("old\n{\"a\":1,\"b\":\"x\"}\n"));
    buffer_free(&out.bytes);
    rowmill_scan_free(scan);
}

static void check_refused(rowmill_scan *scan, rowmill_output *output, const char *cause)
{
    rowmill_error error;
    assert_int_equal(write_scan(scan, output, "to=csv", &error), ROWMILL_PLAN_ERROR);
    assert_non_null(strstr(error.message, cause));
}

static void the_output_may_be_no_other_file_of_the_scan(void **state)
{
    (void)state;
    rowmill_scan *scan = open_scan(TEXT("a\n1\n"), "format=csv\non_error=skip\nrejects=./out");
    check_refused(scan, rowmill_output_from_path("out"), "rejects file");
    struct ArrowSchema schema;
    assert_int_equal(rowmill_scan_schema(scan, &schema, NULL), ROWMILL_OK);
    assert_int_equal(rowmill_schema_save(&schema, "out", NULL), ROWMILL_OK);
    schema.release(&schema);
    rowmill_scan_free(scan);
    scan = open_scan(TEXT("a\n1\n"), "format=csv\nschema=out");
    check_refused(scan, rowmill_output_from_path("out"), "also an input");
    rowmill_scan_free(scan);

    put_file("out", "a\n1.50\n");
    rowmill_source *source = rowmill_source_new();
    assert_int_equal(rowmill_source_add_path(source, "o?t", NULL), ROWMILL_OK);
    assert_int_equal(rowmill_scan_new(source, NULL, &scan, NULL), ROWMILL_OK);
    check_refused(scan, rowmill_output_from_path("./out"), "also an input");
    int descriptor = open("out", O_WRONLY | O_APPEND);
    check_refused(scan, rowmill_output_from_descriptor("log", descriptor), "also an input");
    assert_int_equal(close(descriptor), 0);
    rowmill_scan_free(scan);
    check_file("out", TEXT("a\n1.50\n"));
}

static bool goes_on_to_the_middle(void *context, int64_t bytes_done, int64_t bytes_total)
{
    (void)context;
    return bytes_done < bytes_total / 2;
}

static bool goes_on_for_a_while(void *context, int64_t bytes_done, int64_t bytes_total)
{
    (void)bytes_done;
    (void)bytes_total;
    return ++*(int *)context < 4;
}

static void a_write_can_be_cancelled(void **state)
{
    (void)state;
    byte_buffer input = make_input(3000);
    rowmill_scan *scan = open_scan_without_sample(buffer_text(&input), THREE_THREADS);
    rowmill_scan_set_progress(scan, goes_on_to_the_middle, NULL, NULL);
    assert_int_equal(write_scan(scan, rowmill_output_from_path("out"), PARQUET, NULL),
                     ROWMILL_CANCELLED);
    assert_int_equal(count_files(), 0);
    rowmill_scan_free(scan);

    /* Nobody reads this pipe, which is already full. */
    int ends[2];
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    while (write(ends[1], input.data, input.size) > 0)
        continue;
    scan = open_scan_without_sample(TEXT("a\n1\n"), "format=csv\ninfer=all");
    int calls = 0;
    rowmill_scan_set_progress(scan, goes_on_for_a_while, NULL, &calls);
    assert_int_equal(write_scan(scan, rowmill_output_from_descriptor("", ends[1]), "to=csv", NULL),
                     ROWMILL_CANCELLED);
    assert_int_equal(close(ends[0]) | close(ends[1]), 0);
    rowmill_scan_free(scan);
    buffer_free(&input);
}

static rowmill_status add_row(rowmill_writer *writer, rowmill_builder *builder, const char *name,
                              rowmill_value value)
{
    struct ArrowSchema schema;
    struct ArrowArray array;
    assert_int_equal(rowmill_builder_begin_row(builder), ROWMILL_OK);
    assert_int_equal(rowmill_builder_put(builder, text_of(name), &value), ROWMILL_OK);
    assert_int_equal(rowmill_builder_end_row(builder, NULL), ROWMILL_OK);
    assert_int_equal(rowmill_builder_finish(builder, &schema, &array, NULL), ROWMILL_OK);
    rowmill_status status = rowmill_writer_add_batch(writer, &schema, &array, NULL);
    array.release(&array);
    schema.release(&schema);
    return status;
}

static rowmill_writer *open_writer(const char *lines)
{
    rowmill_options *options = options_from_lines(lines);
    rowmill_writer *writer = NULL;
    assert_int_equal(rowmill_writer_new(rowmill_output_from_path("out"), options, &writer, NULL),
                     ROWMILL_OK);
    rowmill_options_free(options);
    return writer;
}

static void a_builders_batches_may_widen_as_far_as_the_format_allows(void **state)
{
    (void)state;
    static const char *const FORMATS[] = {"to=csv", "to=parquet", "to=jsonl"};
    rowmill_value one = {.kind = ROWMILL_INT64, .as.int64 = 1};
    rowmill_value half = {.kind = ROWMILL_FLOAT64, .as.float64 = 0.5};
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        rowmill_builder *builder = NULL;
        assert_int_equal(rowmill_builder_new(NULL, 0, &builder, NULL), ROWMILL_OK);
        rowmill_writer *writer = open_writer(FORMATS[i]);
        assert_int_equal(add_row(writer, builder, "a", one), ROWMILL_OK);
        assert_int_equal(add_row(writer, builder, "a", half), ROWMILL_OK);
        assert_int_equal(add_row(writer, builder, "b", one), i == 0 ? ROWMILL_WIDENED : ROWMILL_OK);
        assert_int_equal(rowmill_writer_finish(writer, NULL), i == 0 ? ROWMILL_MISUSE : ROWMILL_OK);
        rowmill_writer_free(writer);
        rowmill_builder_free(builder);
        assert_int_equal(count_files(), i > 0);
    }
    check_file("out", TEXT("{\"a\":1}\n{\"a\":0.5}\n{\"a\":null,\"b\":1}\n"));
}

static void a_stream_is_written_with_its_warnings_and_errors(void **state)
{
    (void)state;
    static const struct {
        const char *reading, *writing;
        rowmill_status added, finished;
    } CASES[] = {{"format=csv\ntypes[t]=int8", "to=csv", ROWMILL_PARSE_ERROR, ROWMILL_MISUSE},
                 {"format=csv", "to=csv\nstrict=true", ROWMILL_OK, ROWMILL_STRICT_ERROR},
                 {"format=csv", "to=csv", ROWMILL_OK, ROWMILL_OK}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        rowmill_scan *scan = open_scan(TEXT("t\n=1\n"), CASES[i].reading);
        struct ArrowArrayStream stream;
        assert_int_equal(rowmill_scan_stream(scan, &stream, NULL), ROWMILL_OK);
        rowmill_writer *writer = open_writer(CASES[i].writing);
        assert_int_equal(rowmill_writer_add_stream(writer, &stream, NULL), CASES[i].added);
        assert_int_equal(rowmill_writer_finish(writer, NULL), CASES[i].finished);
        if (CASES[i].finished == ROWMILL_OK)
            assert_non_null(strstr(rowmill_writer_warning(writer, 0), "1 text cell"));
        rowmill_writer_free(writer);
        stream.release(&stream);
        rowmill_scan_free(scan);
        assert_int_equal(count_files(), CASES[i].finished == ROWMILL_OK);
    }
    check_file("out", TEXT("t\n'=1\n"));
}

#define TEST_IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(a_failed_allocation_leaves_the_old_file),
        TEST_IN_FOLDER(a_failed_system_call_leaves_the_old_file),
        TEST_IN_FOLDER(threads_do_not_change_the_file),
        TEST_IN_FOLDER(a_callback_and_a_descriptor_get_the_bytes),
        TEST_IN_FOLDER(the_output_may_be_no_other_file_of_the_scan),
        TEST_IN_FOLDER(a_write_can_be_cancelled),
        TEST_IN_FOLDER(a_builders_batches_may_widen_as_far_as_the_format_allows),
        TEST_IN_FOLDER(a_stream_is_written_with_its_warnings_and_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
