#include <errno.h>
#include <stdatomic.h>

#include "support/samples.h"

enum { ROW_COUNT = 12000, ROW_BYTES = 1000 };

/* An object whose reads are short, and now and then interrupted. */
typedef struct {
    byte_buffer bytes;
    int64_t fails_from;
    int64_t failure;
    _Atomic int64_t calls;
    _Atomic int64_t fetched;
    int releases;
} store;

static int64_t read_range(void *context, int64_t offset, void *buffer, size_t size)
{
    store *object = context;
    int64_t call = object->calls++;
    if (call % 5 == 0)
        return -EINTR;
    if (offset >= object->fails_from)
        return object->failure;
    size = MIN(size, 1 + (size_t)call * 7919 % 200000);
    memcpy(buffer, object->bytes.data + offset, size);
    object->fetched += (int64_t)size;
    return (int64_t)size;
}

static void release(void *context)
{
    ((store *)context)->releases++;
}

static rowmill_status count_rows(store *object, const char *threads, int64_t *rows,
                                 rowmill_error *error)
{
    rowmill_source *source = rowmill_source_new();
    assert_int_equal(rowmill_source_add_ranges(source, "a.csv", (int64_t)object->bytes.size,
                                               read_range, release, object, error),
                     ROWMILL_OK);
    rowmill_options *options = rowmill_options_new();
    assert_int_equal(rowmill_options_set(options, "memory", "16MiB"), ROWMILL_OK);
    assert_int_equal(rowmill_options_set(options, "threads", threads), ROWMILL_OK);
    rowmill_scan *scan = NULL;
    assert_int_equal(rowmill_scan_new(source, options, &scan, error), ROWMILL_OK);
    rowmill_status status = rowmill_scan_count(scan, rows, error);
    rowmill_scan_free(scan);
    rowmill_options_free(options);
    assert_int_equal(object->releases--, 1);
    return status;
}

static void fill(store *object)
{
    *object = (store){.fails_from = INT64_MAX};
    assert_true(buffer_print(&object->bytes, "id,text\r\n"));
    for (int i = 0; i < ROW_COUNT; i++)
        assert_true(buffer_print(&object->bytes, "%d,x%0*d\r\n", i, ROW_BYTES, i));
}

static void an_input_larger_than_the_cache_is_fetched_once(void **state)
{
    (void)state;
    store object;
    fill(&object);
    rowmill_error error;
    int64_t rows = 0;
    assert_int_equal(count_rows(&object, "1", &rows, &error), ROWMILL_OK);
    assert_int_equal(rows, ROW_COUNT);
    assert_int_equal(object.fetched, object.bytes.size);

    object.fetched = 0;
    assert_true(buffer_print(&object.bytes, "1,2,3\r\n"));
    assert_int_equal(count_rows(&object, "3", &rows, &error), ROWMILL_PARSE_ERROR);
    assert_int_equal(error.line, ROW_COUNT + 2);
    assert_in_range(object.fetched, object.bytes.size, object.bytes.size / 10 * 11);
    buffer_free(&object.bytes);
}

static void a_failed_range_fails_the_read(void **state)
{
    (void)state;
    store object;
    fill(&object);
    object.fails_from = 3 * MIB;
    const int64_t failures[][2] = {{0, ESTALE}, {-EACCES, EACCES}, {INT64_MAX, EOVERFLOW}};
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        object.failure = failures[i][0];
        rowmill_error error;
        int64_t rows = 0;
        assert_int_equal(count_rows(&object, "3", &rows, &error), ROWMILL_IO_ERROR);
        assert_int_equal(error.system_code, failures[i][1]);
        assert_string_equal(error.path, "a.csv");
    }
    buffer_free(&object.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_input_larger_than_the_cache_is_fetched_once),
        cmocka_unit_test(a_failed_range_fails_the_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
