/* Calls that would wait for ever: from a forked child, from a callback, and on a stalled input. */
#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

enum { ROWS = 200000 };

static rowmill_scan *long_scan(byte_buffer *text)
{
    assert_true(buffer_print(text, "n,word\n"));
    for (int row = 0; row < ROWS; row++)
        assert_true(buffer_print(text, "%d,w\n", row));
    rowmill_options *options = options_from_lines("threads=2\nchunk_size=16KiB\nmemory=1MiB");
    rowmill_scan *scan = scan_of(buffer_text(text), options, NULL);
    rowmill_options_free(options);
    return scan;
}

static bool refuses_and_releases(rowmill_scan *scan, struct ArrowArrayStream *stream,
                                 struct ArrowArray *first)
{
    struct ArrowArray next;
    int64_t rows = 0;
    bool refuses = stream->get_next(stream, &next) != 0 &&
                   rowmill_stream_error(stream, NULL) == ROWMILL_MISUSE &&
                   rowmill_scan_count(scan, &rows, NULL) == ROWMILL_MISUSE;
    first->release(first);
    stream->release(stream);
    rowmill_scan_free(scan);
    return refuses;
}

static void a_child_can_release_an_open_stream_but_not_read_it(void **state)
{
    (void)state;
    byte_buffer text = {0};
    rowmill_scan *scan = long_scan(&text);
    struct ArrowArrayStream stream;
    struct ArrowArray rows;
    assert_int_equal(rowmill_scan_stream(scan, &stream, NULL), ROWMILL_OK);
    assert_int_equal(stream.get_next(&stream, &rows), 0);
    pid_t child = fork();
    if (child == 0)
        _exit(!refuses_and_releases(scan, &stream, &rows));
    int outcome = -1;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_int_equal(outcome, 0);

    int64_t total = 0;
    while (rows.release != NULL) {
        total += rows.length;
        rows.release(&rows);
        assert_int_equal(stream.get_next(&stream, &rows), 0);
    }
    assert_int_equal(total, ROWS);
    stream.release(&stream);
    rowmill_scan_free(scan);
    buffer_free(&text);
}

typedef struct {
    rowmill_scan *scan;
    rowmill_status status;
} inner_call;

static bool ask_for_schema(void *context, int64_t done, int64_t total)
{
    (void)done, (void)total;
    inner_call *call = context;
    struct ArrowSchema schema;
    call->status = rowmill_scan_schema(call->scan, &schema, NULL);
    return true;
}

static void a_progress_callback_cannot_enter_its_scan(void **state)
{
    (void)state;
    byte_buffer text = {0};
    inner_call call = {long_scan(&text), ROWMILL_OK};
    rowmill_scan_set_progress(call.scan, ask_for_schema, NULL, &call);
    int64_t rows = 0;
    assert_int_equal(rowmill_scan_count(call.scan, &rows, NULL), ROWMILL_OK);
    assert_int_equal(rows, ROWS);
    assert_int_equal(call.status, ROWMILL_MISUSE);
    rowmill_scan_free(call.scan);
    buffer_free(&text);
}

static int64_t stall(void *calls, void *buffer, size_t capacity)
{
    (void)buffer, (void)capacity;
    ++*(int *)calls;
    return -EINTR;
}

static bool cancel_after_three_reads(void *calls, int64_t done, int64_t total)
{
    (void)done, (void)total;
    return *(int *)calls < 3;
}

static void an_interrupted_read_is_tried_again_until_it_is_cancelled(void **state)
{
    (void)state;
    int calls = 0;
    rowmill_source *source = rowmill_source_new();
    assert_int_equal(rowmill_source_add_callback(source, "in", stall, NULL, &calls, NULL),
                     ROWMILL_OK);
    rowmill_scan *scan = NULL;
    assert_int_equal(rowmill_scan_new(source, NULL, &scan, NULL), ROWMILL_OK);
    rowmill_scan_set_progress(scan, cancel_after_three_reads, NULL, &calls);
    int64_t rows = 0;
    assert_int_equal(rowmill_scan_count(scan, &rows, NULL), ROWMILL_CANCELLED);
    assert_int_equal(calls, 3);
    rowmill_scan_free(scan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_can_release_an_open_stream_but_not_read_it),
        cmocka_unit_test(a_progress_callback_cannot_enter_its_scan),
        cmocka_unit_test(an_interrupted_read_is_tried_again_until_it_is_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
