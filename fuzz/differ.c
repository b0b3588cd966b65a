/* Reading one input in ways that must agree. */
#include <stdlib.h>

#include "fuzz.h"

static const tuning PLAIN = {KERNEL_SCALAR, 1, 0};

void check_same(const char *what, rowmill_text given, rowmill_text expected)
{
    if (!text_equals(given, expected))
        fail_msg("%s gives\n%.*s\ninstead of\n%.*s", what, (int)given.size, given.data,
                 (int)expected.size, expected.data);
}

outcome read_plainly(rowmill_text input, const rowmill_options *options)
{
    takes_slow_path = true;
    outcome plain = read_once(input, options, PLAIN);
    takes_slow_path = false;
    return plain;
}

static uint64_t hash_of(rowmill_text text)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < text.size; i++)
        hash = (hash ^ (uint8_t)text.data[i]) * 1099511628211U;
    return hash;
}

static size_t draw(uint64_t *seed, size_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % limit;
}

static kernel_id draw_kernel(uint64_t *seed)
{
    kernel_id kernel = (kernel_id)draw(seed, KERNEL_COUNT);
    return kernel_is_supported(kernel) ? kernel : KERNEL_SCALAR;
}

/* Threads are dear, so few tunings have them. */
static tuning draw_tuning(uint64_t *seed, size_t input_size)
{
    kernel_id kernel = draw_kernel(seed);
    int threads = draw(seed, 4) == 0 ? 2 : 1;
    size_t chunk_size = 1 + input_size / 32 + draw(seed, 1 + input_size / 2);
    return (tuning){kernel, threads, (int64_t)chunk_size};
}

static rowmill_text table_of(const outcome *result)
{
    return (rowmill_text){result->shown.data, result->table_size};
}

static void check_widening_stream(const outcome *plain, rowmill_scan *scan)
{
    enum { MOST_STARTS = 4 };
    byte_buffer shown = {0};
    rowmill_error error;
    rowmill_status status = ROWMILL_WIDENED;
    for (int start = 0; start < MOST_STARTS && status == ROWMILL_WIDENED; start++) {
        struct ArrowArrayStream stream;
        shown.size = 0;
        status = rowmill_scan_stream_widening(scan, &stream, &error);
        if (status == ROWMILL_OK)
            status = render_stream(&stream, &shown, &error);
    }
    if (status != ROWMILL_OK) {
        shown.size = 0;
        assert_true(buffer_print(&shown, "error: %s\n", error.message));
    }
    check_same("the widening stream", buffer_text(&shown),
               plain->status == ROWMILL_OK ? table_of(plain) : buffer_text(&plain->shown));
    buffer_free(&shown);
}

static void check_count(const outcome *plain, rowmill_scan *scan)
{
    int64_t rows = 0;
    rowmill_error error;
    rowmill_status status = rowmill_scan_count(scan, &rows, &error);
    /* Counting converts no value, so it may succeed where a read fails. */
    if (plain->status == ROWMILL_OK && (status != ROWMILL_OK || rows != plain->rows))
        fail_msg("counting gives %lld (%s) for\n%s", (long long)rows,
                 status == ROWMILL_OK ? "no error" : error.message, plain->shown.data);
}

/* The rows of a frozen stream, and then its error if it has one. Frees the scan. */
static byte_buffer stream_frozen(rowmill_scan *scan)
{
    byte_buffer shown = {0};
    struct ArrowArrayStream stream;
    rowmill_error error;
    if (rowmill_scan_stream(scan, &stream, &error) != ROWMILL_OK ||
        render_stream(&stream, &shown, &error) != ROWMILL_OK)
        assert_true(buffer_print(&shown, "error: %s\n", error.message));
    rowmill_scan_free(scan);
    return shown;
}

static void check_frozen_stream(rowmill_scan *plain, rowmill_scan *tuned)
{
    takes_slow_path = true;
    byte_buffer expected = stream_frozen(plain);
    takes_slow_path = false;
    byte_buffer given = stream_frozen(tuned);
    check_same("the frozen stream", buffer_text(&given), buffer_text(&expected));
    buffer_free(&expected);
    buffer_free(&given);
}

void differ(const outcome *plain, rowmill_text input, const rowmill_options *options,
            rowmill_text seed_text)
{
    uint64_t seed = hash_of(seed_text);
    tuning tuned = draw_tuning(&seed, input.size);
    enum { WHOLE, CUT, WIDENING, FROZEN, COUNT, WAYS };
    size_t way = draw(&seed, WAYS);
    if (way == WHOLE)
        tuned = (tuning){tuned.kernel, 1, 0};
    if (way == WHOLE || way == CUT) {
        compare_with(plain, input, options, tuned);
        return;
    }
    rowmill_error error;
    rowmill_scan *scan = tuned_scan_of(input, options, tuned, &error);
    if (scan == NULL)
        return;
    if (way == FROZEN) {
        check_frozen_stream(tuned_scan_of(input, options, PLAIN, &error), scan);
        return;
    }
    (way == WIDENING ? check_widening_stream : check_count)(plain, scan);
    rowmill_scan_free(scan);
}

int fuzz_format(const uint8_t *data, size_t size, const char *const *option_sets, size_t count)
{
    static const int64_t HEADS[] = {INT64_MAX, 1, 30, 100, 250};
    rowmill_text whole = {(const char *)data, size}, input = whole;
    const char *lines = option_sets[choose(&input, count)];
    rowmill_options *options = choose_options(&input, lines);
    head_bytes = CHOOSE(&input, HEADS);
    outcome plain = read_plainly(input, options);
    differ(&plain, input, options, whole);
    outcome_free(&plain);
    rowmill_options_free(options);
    return 0;
}
