#include <stdatomic.h>
#include <stdlib.h>

#include "exec/input/thread.h"
#include "io/codec/bzip2.h"
#include "io/codec/frames.h"
#include "io/codec/gzip.h"
#include "io/codec/unit_stream.h"
#include "support/samples.h"

#define FOR_EACH_KIND(kind)                                                       \
    for (container_kind kind = CONTAINER_GZIP; (kind) <= CONTAINER_LZ4; (kind)++) \
        if (can_pack(kind))

/* Gives `rest` in steps, and then `ending`: the end, a pause before the end, or a failure. */
typedef struct {
    byte_stream base;
    rowmill_text rest;
    size_t step;
    rowmill_status ending;
} test_input;

typedef struct {
    int threads;
    int64_t memory;
    size_t step;
    rowmill_status ending;
    bool has_no_threads; /* Starting one fails. */
    size_t limit;        /* If set, the stream is closed after this much output. */
} tuning;

typedef struct {
    byte_buffer text;
    rowmill_error error;
    rowmill_status status;
    size_t by_workers; /* How many bytes workers decoded, in vain or not. */
    size_t most_ahead; /* The most input that was read before it was needed. */
} outcome;

static const tuning ALONE = {.step = MIB};
static const tuning THREADED = {.threads = 3, .memory = 64 * MIB, .step = MIB};

static const unit_codec *watched_codec;
static pthread_t reader_thread;
static atomic_size_t bytes_by_workers;

static size_t draw(uint32_t *seed, size_t bound)
{
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 8) % bound;
}

static rowmill_status pull_input(byte_stream *base, char *out, size_t capacity, size_t *got,
                                 rowmill_error *error)
{
    test_input *self = (test_input *)base;
    *got = MIN(MIN(capacity, self->step), self->rest.size);
    text_take(&self->rest, out, *got);
    rowmill_status ending = *got == 0 ? self->ending : ROWMILL_OK;
    if (ending != ROWMILL_OK)
        self->ending = ROWMILL_OK;
    return ending == ROWMILL_IO_ERROR ? rowmill_error_set(error, ending, "it broke") : ending;
}

static rowmill_status watch_step(unit_decoder *self, char *out, size_t capacity, size_t *got,
                                 rowmill_error *error)
{
    rowmill_status status = watched_codec->step(self, out, capacity, got, error);
    if (!pthread_equal(pthread_self(), reader_thread))
        bytes_by_workers += *got;
    return status;
}

static bool refuse_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    (void)thread;
    (void)run;
    (void)argument;
    return false;
}

static const unit_codec *codec_of(container_kind kind)
{
#ifdef ROWMILL_WITH_BZIP2
    if (kind == CONTAINER_BZIP2)
        return &BZIP2_CODEC;
#endif
    return kind == CONTAINER_GZIP ? &GZIP_CODEC : &FRAMES_CODEC;
}

static outcome decode(container_kind kind, rowmill_text stored, tuning how)
{
    enum { BLOCK = 256 * KIB };
    watched_codec = codec_of(kind);
    reader_thread = pthread_self();
    bytes_by_workers = 0;
    unit_codec codec = *watched_codec;
    codec.step = watch_step;
    test_input *input = malloc(sizeof *input);
    assert_non_null(input);
    *input = (test_input){{.pull = pull_input}, stored, how.step, how.ending};
    executor_hooks hooks = {.start_thread = how.has_no_threads ? refuse_thread : start_thread,
                            .threads = how.threads,
                            .thread_memory = how.memory};
    outcome result = {0};
    byte_stream *top = &input->base;
    result.status = unit_stream_push(&top, &codec, kind, &hooks, &result.error);
    for (size_t got = 1; result.status == ROWMILL_OK && got > 0; result.text.size += got) {
        if (how.limit > 0 && result.text.size >= how.limit)
            break;
        assert_true(buffer_reserve(&result.text, BLOCK));
        result.status = byte_stream_read(top, result.text.data + result.text.size,
                                         BLOCK - result.text.size % BLOCK, &got, &result.error);
        result.most_ahead = MAX(result.most_ahead, input->base.ahead.size - input->base.ahead_used);
    }
    byte_stream_close(top);
    result.by_workers = bytes_by_workers;
    return result;
}

/* Returns the outcome without its text, which must be `text`. */
static outcome check_decodes(container_kind kind, const byte_buffer *stored, tuning how,
                             const byte_buffer *text)
{
    outcome result = decode(kind, buffer_text(stored), how);
    if (result.status != how.ending)
        fail_msg("%s: status %d: %s", container_name(kind), result.status, result.error.message);
    assert_true(text_equals(buffer_text(&result.text), buffer_text(text)));
    buffer_free(&result.text);
    return result;
}

static byte_buffer pack_in_units(container_kind kind, const byte_buffer *text, size_t unit)
{
    byte_buffer stored = {0};
    size_t at = 0;
    do {
        pack(kind, (rowmill_text){text->data + at, MIN(unit, text->size - at)}, &stored);
    } while ((at += unit) < text->size);
    return stored;
}

static void workers_decode_most_units_and_nothing_twice(void **state)
{
    (void)state;
    byte_buffer text = sample_text(3 * MIB, 1);
    FOR_EACH_KIND(kind)
    {
        /* The bz2 file is one stream, of blocks of 100 KB. */
        byte_buffer stored =
            pack_in_units(kind, &text, kind == CONTAINER_BZIP2 ? text.size : 65280);
        size_t by_workers = check_decodes(kind, &stored, THREADED, &text).by_workers;
        assert_in_range(by_workers, text.size * 3 / 4, text.size);

        tuning poor = THREADED, threadless = THREADED, short_read = THREADED;
        poor.memory = 4 * MIB;
        threadless.has_no_threads = true;
        short_read.limit = MIB;
        assert_int_equal(check_decodes(kind, &stored, poor, &text).by_workers, 0);
        assert_int_equal(check_decodes(kind, &stored, threadless, &text).by_workers, 0);
        outcome start = decode(kind, buffer_text(&stored), short_read);
        assert_true(text_starts_with(buffer_text(&text), buffer_text(&start.text)));
        buffer_free(&start.text);
        buffer_free(&stored);
    }
    buffer_free(&text);
}

static void a_pause_or_failure_ahead_waits_for_its_turn(void **state)
{
    (void)state;
    byte_buffer text = sample_text(2 * MIB, 2);
    byte_buffer stored = pack_in_units(CONTAINER_GZIP, &text, 50000);
    tuning how = THREADED;
    how.ending = INPUT_PAUSED;
    assert_true(check_decodes(CONTAINER_GZIP, &stored, how, &text).by_workers > 0);
    how.ending = ROWMILL_IO_ERROR;
    outcome result = check_decodes(CONTAINER_GZIP, &stored, how, &text);
    assert_string_equal(result.error.message, "it broke");
    buffer_free(&stored);
    buffer_free(&text);
}

static void units_that_outgrow_the_prediction_are_read_in_bounded_memory(void **state)
{
    (void)state;
    byte_buffer text = sample_text(MIB, 3);
    FOR_EACH_KIND(kind)
    {
        /* Even one block of bz2 holds 5 MB of a single letter. */
        byte_buffer all = {0}, stored = pack_in_units(kind, &text, 100000);
        assert_true(buffer_append(&all, text.data, text.size) && buffer_reserve(&all, 6 * MIB));
        memset(all.data + all.size, 'x', 6 * MIB);
        pack(kind, (rowmill_text){all.data + all.size, 6 * MIB}, &stored);
        all.size += 6 * MIB;
        pack(kind, TEXT("end\n"), &stored);
        assert_true(buffer_print(&all, "end\n"));
        tuning how = THREADED;
        how.memory = 16 * MIB;
        outcome result = check_decodes(kind, &stored, how, &all);
        assert_true(result.by_workers <= text.size + 4 * MIB && result.most_ahead < 4 * MIB);
        buffer_free(&stored);
        buffer_free(&all);
    }
    buffer_free(&text);
}

/* A block lists the byte values that it uses as a bit map, which these values make `magic`. */
static void append_bytes_of_map(byte_buffer *text, rowmill_text magic, size_t count)
{
    char alphabet[48];
    size_t letters = 0;
    for (unsigned bit = 0; bit < 8 * magic.size; bit++)
        if ((magic.data[bit / 8] & (0x80 >> bit % 8)) != 0)
            alphabet[letters++] = (char)(0x30 + bit);
    size_t index = 0;
    for (uint32_t seed = 1; count > 0; count--) {
        /* A run of one letter would add its length to the values. */
        index = (index + 1 + draw(&seed, letters - 1)) % letters;
        assert_true(buffer_append(text, &alphabet[index], 1));
    }
}

static void a_magic_inside_a_bz2_block_is_data(void **state)
{
    (void)state;
    if (!can_pack(CONTAINER_BZIP2))
        skip();
    const rowmill_text magics[] = {TEXT("1AY&SY"), TEXT("\x17\x72\x45\x38\x50\x90")};
    for (size_t i = 0; i < COUNT_OF(magics); i++) {
        byte_buffer text = {0};
        append_bytes_of_map(&text, magics[i], 700 * KIB);
        byte_buffer stored = pack_in_units(CONTAINER_BZIP2, &text, text.size);
        /* The first map starts 153 bits into the stream. */
        const uint8_t *map = (const uint8_t *)stored.data + 19;
        for (size_t at = 0; at < magics[i].size; at++)
            assert_int_equal((uint8_t)(map[at] << 1 | map[at + 1] >> 7),
                             (uint8_t)magics[i].data[at]);
        check_decodes(CONTAINER_BZIP2, &stored, ALONE, &text);
        check_decodes(CONTAINER_BZIP2, &stored, THREADED, &text);
        buffer_free(&stored);
        buffer_free(&text);
    }
}

/* Bytes that do not compress are stored as they are, so whole units appear inside a unit. */
static void a_unit_inside_a_unit_is_data(void **state)
{
    (void)state;
    FOR_EACH_KIND(kind)
    {
        byte_buffer text = {0};
        for (uint32_t seed = 4; text.size < 2 * MIB;) {
            for (int i = 0; i < 30000; i++)
                assert_true(buffer_append(&text, &(char){(char)(draw(&seed, 1 << 24) >> 16)}, 1));
            pack(kind, TEXT("inside\n"), &text);
        }
        byte_buffer stored = pack_in_units(kind, &text, 200000);
        assert_true(check_decodes(kind, &stored, THREADED, &text).by_workers > 0);
        buffer_free(&stored);
        buffer_free(&text);
    }
}

static void a_missing_bz2_block_is_noticed(void **state)
{
    (void)state;
    if (!can_pack(CONTAINER_BZIP2))
        skip();
    byte_buffer text = sample_text(3 * MIB, 5);
    byte_buffer stored = pack_in_units(CONTAINER_BZIP2, &text, text.size);
    /* What lies between two blocks that start at a whole byte can be taken out. */
    const rowmill_text magic = TEXT("1AY&SY");
    char *first = stored.data + 4, *end = stored.data + stored.size;
    char *later = memmem(first + 1, (size_t)(end - first - 1), magic.data, magic.size);
    assert_non_null(later);
    memmove(first, later, (size_t)(end - later));
    stored.size -= (size_t)(later - first);
    const tuning tunings[] = {ALONE, THREADED};
    for (size_t i = 0; i < COUNT_OF(tunings); i++) {
        outcome result = decode(CONTAINER_BZIP2, buffer_text(&stored), tunings[i]);
        assert_contains(result.error.message, "checksum does not match");
        buffer_free(&result.text);
    }
    buffer_free(&stored);
    buffer_free(&text);
}

static void damage(byte_buffer *stored, uint32_t *seed)
{
    size_t at = stored->size / 4 + draw(seed, stored->size * 3 / 4);
    size_t count = MIN(1 + draw(seed, 3000), stored->size - at);
    switch (draw(seed, 4)) {
    case 0:
        stored->size = at;
        break;
    case 1:
        stored->data[at] = (char)(stored->data[at] ^ 1 << draw(seed, 8));
        break;
    case 2:
        memset(stored->data + at, 0, count);
        break;
    default:
        stored->size -= count;
        memmove(stored->data + at, stored->data + at + count, stored->size - at);
    }
}

static void damage_gives_the_same_bytes_and_error_at_any_tuning(void **state)
{
    (void)state;
    enum { ROUNDS = 12 };
    byte_buffer text = sample_text(3 * MIB / 2, 6);
    FOR_EACH_KIND(kind)
    {
        uint32_t seed = kind;
        byte_buffer whole = {0};
        for (size_t at = 0, size; at < text.size; at += size) {
            size = 1 + draw(&seed, draw(&seed, 3) == 0 ? 400000 : 20000);
            size = MIN(size, text.size - at);
            pack(kind, (rowmill_text){text.data + at, size}, &whole);
        }
        for (int round = 0; round < ROUNDS; round++) {
            byte_buffer stored = {0};
            assert_true(buffer_append(&stored, whole.data, whole.size));
            damage(&stored, &seed);
            tuning how = {.threads = 2 + (int)draw(&seed, 4)};
            how.memory = (int64_t)(8 + draw(&seed, 40)) * MIB;
            how.step = 1 + draw(&seed, 100000);
            outcome one = decode(kind, buffer_text(&stored), ALONE);
            outcome other = decode(kind, buffer_text(&stored), how);
            if (one.status != other.status || strcmp(one.error.message, other.error.message) != 0 ||
                !text_equals(buffer_text(&one.text), buffer_text(&other.text)))
                fail_msg("%s, round %d: \"%s\" after %zu bytes, and \"%s\" after %zu",
                         container_name(kind), round, one.error.message, one.text.size,
                         other.error.message, other.text.size);
            /* The zstd of these samples has no checksum. */
            if (one.status == ROWMILL_OK && kind != CONTAINER_ZSTD)
                assert_true(text_equals(buffer_text(&one.text), buffer_text(&text)));
            buffer_free(&one.text);
            buffer_free(&other.text);
            buffer_free(&stored);
        }
        buffer_free(&whole);
    }
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workers_decode_most_units_and_nothing_twice),
        cmocka_unit_test(a_pause_or_failure_ahead_waits_for_its_turn),
        cmocka_unit_test(units_that_outgrow_the_prediction_are_read_in_bounded_memory),
        cmocka_unit_test(a_magic_inside_a_bz2_block_is_data),
        cmocka_unit_test(a_unit_inside_a_unit_is_data),
        cmocka_unit_test(a_missing_bz2_block_is_noticed),
        cmocka_unit_test(damage_gives_the_same_bytes_and_error_at_any_tuning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
