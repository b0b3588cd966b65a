/* What each encoding writes must decode to what it was given. */
#include <stdlib.h>

#include "support.h"
#include "write/compression.h"
#include "write/parquet/encoding/bits.h"
#include "write/parquet/encoding/decode.h"
#include "write/parquet/encoding/dictionary.h"
#include "write/parquet/encoding/encode.h"
#include "write/parquet/encoding/integers.h"
#include "write/parquet/encoding/levels.h"

enum { MAX_COUNT = 3000 };

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return *state ^ *state >> 32;
}

/* Numbers of up to `width` bits, in runs of a random length. Returns their count. */
static size_t random_words(uint64_t *random, unsigned width, uint64_t *words)
{
    size_t count = next_random(random) % (next_random(random) % 2 ? 20 : MAX_COUNT);
    uint64_t run_length = (uint64_t)1 << next_random(random) % 8;
    for (size_t i = 0; i < count; i++)
        words[i] = i > 0 && next_random(random) % run_length != 0
                       ? words[i - 1]
                       : next_random(random) >> (64 - width);
    return count;
}

static void assert_hybrid_holds(byte_buffer *bytes, unsigned width, const uint32_t *expected,
                                size_t count)
{
    static uint32_t found[2 * MAX_COUNT];
    assert_true(buffer_reserve(bytes, BITS_PADDING));
    assert_true(decode_hybrid(buffer_text(bytes), width, count, found));
    assert_memory_equal(found, expected, count * sizeof *found);
}

static void ids_are_packed_as_the_specification_shows(void **state)
{
    (void)state;
    const uint32_t ids[] = {0, 1, 2, 3, 4, 5, 6, 7};
    char out[128];
    assert_int_equal(write_hybrid_scalar(ids, COUNT_OF(ids), 3, out), 4);
    assert_memory_equal(out, "\x03\x88\xC6\xFA", 4);
}

static void ids_of_every_width_decode_with_every_kernel(void **state)
{
    (void)state;
    uint64_t random = 1;
    static uint64_t words[MAX_COUNT];
    static uint32_t ids[MAX_COUNT];
    for (unsigned round = 0; round < 640; round++) {
        unsigned width = 1 + round % 32;
        size_t count = random_words(&random, width, words);
        for (size_t i = 0; i < count; i++)
            ids[i] = (uint32_t)words[i];
        for (kernel_id kernel = 0; kernel < KERNEL_COUNT; kernel++) {
            if (!kernel_is_supported(kernel))
                continue;
            byte_buffer bytes = {0};
            assert_true(buffer_reserve(&bytes, hybrid_capacity(count, width)));
            bytes.size = KERNEL_PICK(write_hybrid, kernel)(ids, count, width, bytes.data);
            assert_hybrid_holds(&bytes, width, ids, count);
            buffer_free(&bytes);
        }
    }
}

static void levels_that_were_encoded_apart_decode_as_one(void **state)
{
    (void)state;
    uint64_t random = 2;
    static uint64_t words[MAX_COUNT];
    static uint32_t levels[2 * MAX_COUNT];
    static level_run runs[MAX_COUNT];
    for (unsigned round = 0; round < 600; round++) {
        unsigned width = 1 + round % 15;
        byte_buffer bytes = {0};
        size_t total = 0;
        for (int part = 0; part < 2; part++) {
            size_t count = random_words(&random, width, words);
            for (size_t i = 0; i < count; i++) {
                runs[i] = (level_run){.count = 1, .definition = (uint16_t)words[i]};
                levels[total++] = (uint32_t)words[i];
            }
            assert_true(levels_encode(&(level_runs){runs, count, count}, DEFINITION_LEVELS,
                                      (uint16_t)((1U << width) - 1), &bytes));
        }
        assert_hybrid_holds(&bytes, width, levels, total);
        buffer_free(&bytes);
    }
}

static void a_bitmap_splits_rows_at_any_offset(void **state)
{
    (void)state;
    uint64_t random = 3;
    static uint64_t bits[MAX_COUNT];
    level_runs runs = {0};
    for (int round = 0; round < 500; round++) {
        size_t count = random_words(&random, 1, bits);
        if (count == 0)
            continue;
        uint8_t *bitmap = calloc((count + 7) / 8, 1);
        assert_non_null(bitmap);
        for (size_t i = 0; i < count; i++)
            bitmap[i / 8] |= (uint8_t)(bits[i] << i % 8);
        size_t at = next_random(&random) % count;
        level_run rows = {0, (uint32_t)(count - at), 0, LEVEL_PRESENT};
        assert_true(levels_split(&(level_runs){&rows, 1, 1}, bitmap, (int64_t)at, 0, &runs));
        for (size_t run = 0; run < runs.count; run++)
            for (size_t i = 0; i < runs.items[run].count; i++)
                assert_int_equal(runs.items[run].definition == LEVEL_PRESENT, bits[at++]);
        assert_int_equal(at, count);
        free(bitmap);
    }
    free(runs.items);
}

static void deltas_of_every_width_decode(void **state)
{
    (void)state;
    uint64_t random = 4;
    static uint64_t words[MAX_COUNT];
    static uint64_t found[MAX_COUNT];
    for (unsigned round = 0; round < 640; round++) {
        size_t count = random_words(&random, 1 + round % 64, words);
        byte_buffer bytes = {0};
        value_list values = {.type = PHYSICAL_INT64, .count = count, .words = words};
        assert_true(values_encode(values, ENCODING_DELTA, &bytes));
        assert_true(buffer_reserve(&bytes, BITS_PADDING));
        assert_true(decode_deltas(buffer_text(&bytes), count, found));
        assert_memory_equal(found, words, count * sizeof *words);
        buffer_free(&bytes);
    }
}

static void texts_that_differ_in_one_byte_or_in_size_get_their_own_ids(void **state)
{
    (void)state;
    enum { LONGEST = 70, DISTINCT = (LONGEST + 1) * (LONGEST + 2) / 2 };
    static char bytes[2 * LONGEST + 1 + TEXT_PADDING];
    static rowmill_text texts[DISTINCT];
    static uint32_t ids[DISTINCT];
    bytes[LONGEST] = 1;
    size_t count = 0;
    for (size_t size = 0; size <= LONGEST; size++)
        for (size_t before = 0; before <= size; before++)
            texts[count++] = (rowmill_text){bytes + LONGEST - before, size};
    value_dictionary dictionary = {0};
    value_list values = {.type = PHYSICAL_BYTE_ARRAY, .count = count, .texts = texts};
    assert_true(dictionary_start(&dictionary, values.type, 1));
    for (int pass = 0; pass < 2; pass++) {
        assert_true(dictionary_add(&dictionary, values, ids));
        for (size_t i = 0; i < count; i++)
            assert_int_equal(ids[i], i);
    }
    dictionary_free(&dictionary);
}

static void a_wrong_codec_or_level_is_explained(void **state)
{
    (void)state;
    const struct {
        const char *name;
        int64_t level;
        const char *message;
    } cases[] = {{"lzo", 1, "or none, not \"lzo\""},
                 {NULL, 1, "has no levels"},
                 {"gzip", 10, "1 to 9, not 10"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        compression_choice compression;
        rowmill_error error;
        assert_int_equal(compression_choose(COMPRESSES_PAGES, cases[i].name, &cases[i].level,
                                            &compression, &error),
                         ROWMILL_PLAN_ERROR);
        assert_non_null(strstr(error.message, cases[i].message));
    }
}

static void a_higher_level_compresses_more(void **state)
{
    (void)state;
    const char *names[] = {"zstd", "lz4", "gzip", "brotli"};
    uint64_t random = 5;
    byte_buffer page = {0};
    while (page.size < 30000)
        assert_true(buffer_print(&page, "word %d, ", (int)(next_random(&random) % 300)));
    char *found = malloc(page.size);
    compressor_state compressor = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t previous_size = page.size;
        for (int64_t level = 1; level <= 9; level += 8) {
            compression_choice compression;
            rowmill_text compressed;
            assert_int_equal(
                compression_choose(COMPRESSES_PAGES, names[i], &level, &compression, NULL),
                ROWMILL_OK);
            assert_true(compressor_run(&compressor, compression, buffer_text(&page), &compressed));
            assert_true(compressed.size < previous_size);
            previous_size = compressed.size;
            assert_true(page_decompress(compression.codec, compressed, found, page.size));
            assert_memory_equal(found, page.data, page.size);
        }
    }
    compressor_free(&compressor);
    free(found);
    buffer_free(&page);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_are_packed_as_the_specification_shows),
        cmocka_unit_test(ids_of_every_width_decode_with_every_kernel),
        cmocka_unit_test(levels_that_were_encoded_apart_decode_as_one),
        cmocka_unit_test(a_bitmap_splits_rows_at_any_offset),
        cmocka_unit_test(deltas_of_every_width_decode),
        cmocka_unit_test(texts_that_differ_in_one_byte_or_in_size_get_their_own_ids),
        cmocka_unit_test(a_wrong_codec_or_level_is_explained),
        cmocka_unit_test(a_higher_level_compresses_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
