#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

#include "exec/input/thread.h"
#include "support/samples.h"

enum { RANGE_SIZE = 30000, OVERLAP = 500 };

typedef struct {
    decoded_input *input;
    rowmill_text text;
    atomic_int mismatches;
} shared_read;

static bool reads_as(decoded_input *input, rowmill_text text, size_t offset)
{
    char bytes[RANGE_SIZE + OVERLAP];
    size_t got;
    rowmill_text expected = {text.data + offset, MIN(sizeof bytes, text.size - offset)};
    return decoded_input_read(input, (int64_t)offset, INT64_MAX, bytes, sizeof bytes, &got, NULL) ==
               ROWMILL_OK &&
           text_equals((rowmill_text){bytes, got}, expected);
}

static void read_range(void *context, size_t index)
{
    shared_read *read = context;
    read->mismatches += !reads_as(read->input, read->text, (index ^ 1) * RANGE_SIZE);
}

static void threads_read_overlapping_ranges_out_of_order(void **state)
{
    (void)state;
    enum { COUNT = 100 };
    byte_buffer text = sample_text(COUNT * RANGE_SIZE, 1);
    byte_buffer stored = {0};
    pack(CONTAINER_GZIP, buffer_text(&text), &stored);
    rowmill_source *source = source_of_bytes("in", buffer_text(&stored));
    for (int threads = 0; threads <= 1; threads++) {
        decoded_input_settings settings = {.threads = threads, .read_ahead = 100 * KIB};
        shared_read read = {open_decoded_input(source, 0, settings), buffer_text(&text), 0};
        run_tasks_on_threads(4, read_range, &read, COUNT);
        assert_int_equal(read.mismatches, 0);
        assert_in_range(decoded_input_stored_offset(read.input, COUNT * RANGE_SIZE / 2),
                        stored.size / 4, stored.size * 3 / 4);
        assert_int_equal(decoded_input_stored_offset(read.input, COUNT * RANGE_SIZE), stored.size);
        decoded_input_close(read.input);
    }
    rowmill_source_free(source);
    buffer_free(&stored);
    buffer_free(&text);
}

/* The repeated unit has an odd length, so that block boundaries fall at every position in it. */
static void lines_are_known_after_a_release_far_ahead(void **state)
{
    (void)state;
    const rowmill_text unit = TEXT("\r\n\rx\n");
    const int64_t lines_before[] = {0, 0, 1, 2, 2};
    byte_buffer text = {0};
    while (text.size < 2 * MIB)
        assert_true(buffer_append(&text, unit.data, unit.size));
    rowmill_source *sources[] = {source_of_bytes("in", buffer_text(&text)),
                                 source_of_trickle("in", buffer_text(&text), 9001)};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        decoded_input *input =
            open_decoded_input(sources[i], 0, (decoded_input_settings){.threads = 1});
        for (int64_t boundary = 768 * KIB; boundary < 2 * MIB; boundary += 256 * KIB) {
            decoded_input_release(input, boundary - 5);
            assert_true(reads_as(input, buffer_text(&text), (size_t)boundary - 5));
            for (int64_t at = boundary - 5; at < boundary + 5; at++)
                assert_int_equal(decoded_input_line_at(input, at),
                                 1 + at / 5 * 3 + lines_before[at % 5]);
        }
        /* Only a plain file can be read backwards. The other input has released what it skipped. */
        assert_int_equal(decoded_input_line_at(input, 5), i == 0 ? 4 : 0);
        decoded_input_close(input);
        rowmill_source_free(sources[i]);
    }
    buffer_free(&text);
}

typedef struct {
    atomic_llong given;
    int64_t limit; /* Reading past this offset fails. */
    int releases;
} endless;

static int64_t read_endless(void *context, void *buffer, size_t capacity)
{
    endless *input = context;
    size_t size = MIN(capacity, (size_t)(input->limit - input->given));
    memset(buffer, 'x', size);
    input->given += (long long)size;
    return size > 0 ? (int64_t)size : -ECONNRESET;
}

static void count_release(void *context)
{
    ((endless *)context)->releases++;
}

static rowmill_source *source_of_endless(endless *input)
{
    rowmill_source *source = rowmill_source_new();
    assert_int_equal(
        rowmill_source_add_callback(source, "in", read_endless, count_release, input, NULL),
        ROWMILL_OK);
    return source;
}

static void decoding_stays_near_the_reader(void **state)
{
    (void)state;
    endless bytes = {.limit = INT64_MAX};
    rowmill_source *source = source_of_endless(&bytes);
    source_stop_spooling(source);
    decoded_input *input =
        open_decoded_input(source, 0, (decoded_input_settings){.threads = 1, .read_ahead = MIB});
    char byte;
    size_t got;
    assert_int_equal(decoded_input_read(input, MIB, INT64_MAX, &byte, 1, &got, NULL), ROWMILL_OK);
    while (bytes.given < 2 * MIB)
        usleep(1000);
    usleep(20000);
    decoded_input_close(input);
    assert_true(bytes.given < 3 * MIB);
    check_input_fails(source, 0, (decoded_input_settings){0}, ROWMILL_IO_ERROR, "only once");
    rowmill_source_free(source);
    assert_int_equal(bytes.releases, 1);
}

static void a_failed_read_keeps_the_good_bytes_and_repeats(void **state)
{
    (void)state;
    endless bytes = {.limit = MIB + 10};
    rowmill_source *source = source_of_endless(&bytes);
    decoded_input *input = open_decoded_input(source, 0, (decoded_input_settings){.threads = 1});
    for (int round = 0; round < 2; round++) {
        char out[100];
        size_t got;
        rowmill_error error;
        assert_int_equal(decoded_input_read(input, MIB, INT64_MAX, out, sizeof out, &got, &error),
                         ROWMILL_IO_ERROR);
        assert_int_equal(got, 10);
        assert_int_equal(error.system_code, ECONNRESET);
    }
    decoded_input_close(input);
    rowmill_source_free(source);
}

static void a_spool_replays_its_copy_and_then_reads_the_pipe(void **state)
{
    (void)state;
    byte_buffer text = sample_text(4 * MIB, 2);
    rowmill_source *source = source_of_trickle("in", buffer_text(&text), 65536);
    decoded_input *input = open_decoded_input(source, 0, (decoded_input_settings){0});
    assert_true(reads_as(input, buffer_text(&text), 3 * MIB));
    decoded_input_close(input);
    source_stop_spooling(source);
    check_input(source, 0, (decoded_input_settings){.threads = 1}, buffer_text(&text));
    check_input_fails(source, 0, (decoded_input_settings){0}, ROWMILL_IO_ERROR, "only once");
    rowmill_source_free(source);
    buffer_free(&text);
}

static bool is_set(void *flag)
{
    return *(atomic_bool *)flag;
}

static void a_stalled_pipe_gives_what_it_has_and_can_be_closed(void **state)
{
    (void)state;
    byte_buffer text = sample_text(300 * KIB, 3);
    for (int threads = 0; threads <= 1; threads++) {
        int ends[2];
        assert_int_equal(pipe(ends), 0);
        assert_true(fcntl(ends[1], F_SETPIPE_SZ, (int)text.size) > 0);
        assert_int_equal(write(ends[1], text.data, text.size), text.size);
        rowmill_source *source = rowmill_source_new();
        assert_int_equal(rowmill_source_add_descriptor(source, "in", ends[0], NULL), ROWMILL_OK);
        atomic_bool is_cancelled = false;
        decoded_input_settings settings = {.threads = threads,
                                           .read_ahead = MIB,
                                           .is_cancelled = is_set,
                                           .context = &is_cancelled};
        decoded_input *input = open_decoded_input(source, 0, settings);
        assert_true(reads_as(input, buffer_text(&text), text.size - RANGE_SIZE - OVERLAP));
        is_cancelled = true;
        char byte;
        size_t got;
        assert_int_equal(
            decoded_input_read(input, (int64_t)text.size, INT64_MAX, &byte, 1, &got, NULL),
            ROWMILL_CANCELLED);
        decoded_input_close(input);
        rowmill_source_free(source);
        close(ends[0]);
        close(ends[1]);
    }
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_read_overlapping_ranges_out_of_order),
        cmocka_unit_test(lines_are_known_after_a_release_far_ahead),
        cmocka_unit_test(decoding_stays_near_the_reader),
        cmocka_unit_test(a_failed_read_keeps_the_good_bytes_and_repeats),
        cmocka_unit_test(a_spool_replays_its_copy_and_then_reads_the_pipe),
        cmocka_unit_test(a_stalled_pipe_gives_what_it_has_and_can_be_closed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
