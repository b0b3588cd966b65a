/* Who may outlive whom, on which thread and in which process; and memory that ends abruptly. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rowmill/builder.h"
#include "support.h"

enum { ROWS = 200000, MAX_BATCHES = 256 };

/* Enough to be carved from slabs. */
static byte_buffer numbered_rows(void)
{
    byte_buffer text = {0};
    assert_true(buffer_print(&text, "n,word\n"));
    for (int row = 0; row < ROWS; row++)
        assert_true(buffer_print(&text, "%d,\"w\n%d\"\n", row, row));
    return text;
}

static rowmill_scan *threaded_scan(const byte_buffer *text)
{
    rowmill_options *options = options_from_lines("threads=4\nchunk_size=64KiB");
    rowmill_scan *scan = scan_of(buffer_text(text), options, NULL);
    rowmill_options_free(options);
    return scan;
}

/* Counts rows for as long as they are numbered in order. */
static int64_t count_in_order(const struct ArrowArray *numbers, int64_t so_far)
{
    for (int64_t i = 0; i < numbers->length; i++)
        so_far += ((const int64_t *)numbers->buffers[1])[i] == so_far;
    return so_far;
}

static void *read_in_order(void *scan)
{
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    int64_t rows = 0;
    if (rowmill_scan_stream(scan, &stream, NULL) != ROWMILL_OK)
        return NULL;
    while (stream.get_next(&stream, &batch) == 0 && batch.release != NULL) {
        rows = count_in_order(batch.children[0], rows);
        batch.release(&batch);
    }
    stream.release(&stream);
    return rows == ROWS ? scan : NULL;
}

static void *release_in_order(void *columns)
{
    int64_t rows = 0;
    for (struct ArrowArray *numbers = columns; numbers->release != NULL; numbers++) {
        rows = count_in_order(numbers, rows);
        numbers->release(numbers);
    }
    return rows == ROWS ? columns : NULL;
}

static void columns_outlive_their_batch_stream_and_scan_on_another_thread(void **state)
{
    (void)state;
    byte_buffer text = numbered_rows();
    rowmill_scan *scan = threaded_scan(&text);
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    struct ArrowArray columns[MAX_BATCHES + 1] = {{0}};
    assert_int_equal(rowmill_scan_stream(scan, &stream, NULL), ROWMILL_OK);
    rowmill_scan_free(scan);
    for (size_t i = 0;
         i < MAX_BATCHES && stream.get_next(&stream, &batch) == 0 && batch.release != NULL; i++) {
        columns[i] = *batch.children[0];
        batch.children[0]->release = NULL;
        batch.release(&batch);
    }
    stream.release(&stream);
    buffer_free(&text);

    pthread_t thread;
    void *result = NULL;
    assert_int_equal(pthread_create(&thread, NULL, release_in_order, columns), 0);
    assert_int_equal(pthread_join(thread, &result), 0);
    assert_non_null(result);
}

static void one_scan_serves_several_threads_and_streams_that_stop_early(void **state)
{
    (void)state;
    byte_buffer text = numbered_rows();
    rowmill_scan *scan = threaded_scan(&text);
    pthread_t threads[2];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, read_in_order, scan), 0);
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    assert_int_equal(rowmill_scan_stream(scan, &stream, NULL), ROWMILL_OK);
    assert_int_equal(stream.get_next(&stream, &batch), 0);
    stream.release(&stream);
    batch.release(&batch);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *result = NULL;
        assert_int_equal(pthread_join(threads[i], &result), 0);
        assert_non_null(result);
    }
    rowmill_scan_free(scan);
    buffer_free(&text);
}

static bool cancel_at_half(void *context, int64_t bytes_done, int64_t bytes_total)
{
    int64_t *latest = context;
    *latest = bytes_done;
    return bytes_done < bytes_total / 2;
}

static void progress_can_cancel(void **state)
{
    (void)state;
    byte_buffer text = numbered_rows();
    rowmill_scan *scan = threaded_scan(&text);
    int64_t latest = 0;
    struct ArrowArrayStream table;
    rowmill_scan_set_progress(scan, cancel_at_half, NULL, &latest);
    assert_int_equal(rowmill_scan_read(scan, &table, NULL), ROWMILL_CANCELLED);
    assert_in_range(latest, text.size / 2, text.size * 3 / 4);
    rowmill_scan_free(scan);
    buffer_free(&text);
}

static void a_scan_can_be_read_again_after_fork(void **state)
{
    (void)state;
    byte_buffer text = numbered_rows();
    rowmill_scan *scan = threaded_scan(&text);
    assert_non_null(read_in_order(scan));
    pid_t child = fork();
    if (child == 0)
        _exit(read_in_order(scan) == NULL);
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    rowmill_scan_free(scan);
    buffer_free(&text);
}

static void no_byte_past_a_callers_text_is_read(void **state)
{
    (void)state;
    static const char *const inputs[] = {"<d><r a='x'>1.5</r></d>", "a,b\n\"x\",1.5",
                                         "{\"a\":\"\xC3\xA9\",\"b\":1}", "a=1 b=\"x\""};
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(pages + page, page, PROT_NONE), 0);
    rowmill_builder *builder = NULL;
    assert_int_equal(rowmill_builder_new(NULL, 0, &builder, NULL), ROWMILL_OK);
    int64_t rows = 0;
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        for (size_t size = 0; size <= strlen(inputs[i]); size++) {
            rowmill_text text = {memcpy(pages + page - size, inputs[i], size), size};
            char *guarded = read_every_way(text, "");
            char *roomy = read_every_way((rowmill_text){inputs[i], size}, "");
            assert_string_equal(guarded, roomy);
            free(guarded);
            free(roomy);
            assert_int_equal(rowmill_builder_begin_row(builder), ROWMILL_OK);
            assert_int_equal(rowmill_builder_put_text(builder, text, text), ROWMILL_OK);
            bool is_valid = text_find_invalid_utf8(text) == size;
            assert_int_equal(rowmill_builder_end_row(builder, NULL),
                             is_valid ? ROWMILL_OK : ROWMILL_PARSE_ERROR);
            rows += is_valid;
        }
    }
    assert_int_equal(rowmill_builder_count_rows(builder), rows);
    rowmill_builder_free(builder);
    munmap(pages, 2 * page);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_outlive_their_batch_stream_and_scan_on_another_thread),
        cmocka_unit_test(one_scan_serves_several_threads_and_streams_that_stop_early),
        cmocka_unit_test(progress_can_cancel),
        cmocka_unit_test(a_scan_can_be_read_again_after_fork),
        cmocka_unit_test(no_byte_past_a_callers_text_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
