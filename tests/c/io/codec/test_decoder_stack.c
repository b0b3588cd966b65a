#include "support/samples.h"

#define FOR_EACH_CONTAINER(kind, last)                                     \
    for (container_kind kind = CONTAINER_GZIP; (kind) <= (last); (kind)++) \
        if (can_pack(kind))

static const decoded_input_settings alone = {0};
static const decoded_input_settings threaded = {
    .threads = 3, .read_ahead = 16 * MIB, .thread_memory = 64 * MIB};

static void check_every_way(rowmill_text stored, rowmill_text expected, size_t step)
{
    rowmill_source *sources[] = {source_of_bytes("in", stored),
                                 source_of_trickle("in", stored, step)};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        check_input(sources[i], 0, threaded, expected);
        check_input(sources[i], 0, alone, expected);
        rowmill_source_free(sources[i]);
    }
}

static void every_container_is_recognized_by_content(void **state)
{
    (void)state;
    const size_t sizes[] = {0, 1, 3000, 512 * KIB};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        byte_buffer text = sample_text(sizes[i], 1);
        FOR_EACH_CONTAINER(kind, CONTAINER_TAR)
        {
            if (kind == CONTAINER_LZ4 && text.size == 0)
                continue; /* libarchive cannot write this combination. */
            byte_buffer stored = {0};
            pack(kind, buffer_text(&text), &stored);
            check_every_way(buffer_text(&stored), buffer_text(&text), sizes[i] < 5000 ? 1 : 4099);
            buffer_free(&stored);
        }
        buffer_free(&text);
    }
}

static void streams_in_a_row_read_as_one(void **state)
{
    (void)state;
    byte_buffer text = sample_text(9000, 2);
    FOR_EACH_CONTAINER(kind, CONTAINER_XZ)
    {
        byte_buffer stored = {0};
        for (size_t at = 0; at < text.size; at += 1000) {
            pack(kind, (rowmill_text){text.data + at, 1000}, &stored);
            if (kind != CONTAINER_LZ4) /* libarchive cannot write an empty frame. */
                pack(kind, TEXT(""), &stored);
        }
        for (size_t step = 1; step < 12; step += 2)
            check_every_way(buffer_text(&stored), buffer_text(&text), step);
        buffer_free(&stored);
    }
    buffer_free(&text);
}

/* Damage must give either an error or the whole text, since some bytes, such as a date, do not
 * matter. */
static void check_noticed(const char *name, rowmill_text stored, rowmill_text text,
                          const char *harm, size_t at)
{
    rowmill_source *source = source_of_bytes(name, stored);
    byte_buffer result = {0};
    rowmill_error error;
    rowmill_status status = drain(source, 0, alone, &result, &error);
    if (status == ROWMILL_OK && !text_equals(buffer_text(&result), text))
        fail_msg("%s %s at byte %zu of %zu went unnoticed", name, harm, at, stored.size);
    if (status != ROWMILL_OK && status != ROWMILL_PARSE_ERROR)
        fail_msg("%s at byte %zu: %s", harm, at, error.message);
    buffer_free(&result);
    rowmill_source_free(source);
}

static void check_cuts(const char *name, rowmill_text stored, rowmill_text text)
{
    for (size_t size = 0; size < stored.size; size++)
        check_noticed(name, (rowmill_text){stored.data, size}, text, "cut", size);
}

static void check_flips(const char *name, byte_buffer *stored, rowmill_text text)
{
    /* Without its signature, a file is binary data, which the parsers reject. */
    enum { SIGNATURE_SIZE = 10 };
    unsigned char *bytes = (unsigned char *)stored->data;
    for (size_t at = SIGNATURE_SIZE; at < stored->size; at++) {
        unsigned char bit = (unsigned char)(1U << (at * 3 % 8));
        bytes[at] ^= bit;
        check_noticed(name, buffer_text(stored), text, "flipped", at);
        bytes[at] ^= bit;
    }
}

static void damage_is_an_error_in_every_container(void **state)
{
    (void)state;
    static const char *const names[] = {"",     "a.gz",  "a.bz2", "a.zst", "a.lz4",
                                        "a.xz", "a.zip", "a.7z",  "a.tar"};
    byte_buffer text = sample_text(700, 4);
    FOR_EACH_CONTAINER(kind, CONTAINER_TAR)
    {
        byte_buffer stored = {0};
        pack(kind, buffer_text(&text), &stored);
        check_cuts(names[kind], buffer_text(&stored), buffer_text(&text));
        /* A tar archive has no checksum of its contents, and neither has the zstd that libarchive
         * writes. */
        if (kind != CONTAINER_TAR && kind != CONTAINER_ZSTD)
            check_flips(names[kind], &stored, buffer_text(&text));
        buffer_free(&stored);
    }
    buffer_free(&text);
}

/* These bytes are as the zstd and lz4 commands write them. */
static void a_zstd_checksum_is_checked_and_an_empty_lz4_is_empty(void **state)
{
    (void)state;
    if (!can_pack(CONTAINER_ZSTD))
        skip();
    const rowmill_text frame =
        TEXT("\x28\xB5\x2F\xFD\x04\x58\x9D\x00\x00\x68\x69\x64\x2C\x6E\x61\x6D\x65\x0A\x31\x2C\x61"
             "\x62\x63\x01\x00\x26\x2A\x5F\x77\x3A\xF3\x1A");
    const rowmill_text text =
        TEXT("id,name\n1,abc\n1,abc\n1,abc\n1,abc\n1,abc\n1,abc\n1,abc\n1,abc\n1,abc\n");
    check_every_way(frame, text, 1);
    byte_buffer stored = {0};
    assert_true(buffer_append(&stored, frame.data, frame.size));
    check_flips("a.zst", &stored, text);
    buffer_free(&stored);
    check_every_way(TEXT("\x04\x22\x4D\x18\x64\x40\xA7\x00\x00\x00\x00\x05\x5D\xCC\x02"), TEXT(""),
                    1);
}

static void the_checksum_around_a_tar_is_reached(void **state)
{
    (void)state;
    byte_buffer text = sample_text(700, 5);
    byte_buffer tar = {0};
    byte_buffer stored = {0};
    pack(CONTAINER_TAR, buffer_text(&text), &tar);
    pack(CONTAINER_GZIP, buffer_text(&tar), &stored);
    check_every_way(buffer_text(&stored), buffer_text(&text), 7);
    check_cuts("a.tgz", buffer_text(&stored), buffer_text(&text));
    check_flips("a.tgz", &stored, buffer_text(&text));
    buffer_free(&stored);
    buffer_free(&tar);
    buffer_free(&text);
}

static void check_refused(rowmill_text stored, const char *part_of_message)
{
    rowmill_source *sources[] = {source_of_bytes("in", stored), source_of_trickle("in", stored, 3)};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        check_input_fails(sources[i], 0, alone, ROWMILL_PARSE_ERROR, part_of_message);
        rowmill_source_free(sources[i]);
    }
}

static void a_second_stream_must_be_whole(void **state)
{
    (void)state;
    byte_buffer text = sample_text(600, 6);
    FOR_EACH_CONTAINER(kind, CONTAINER_XZ)
    {
        byte_buffer stored = {0};
        pack(kind, buffer_text(&text), &stored);
        size_t first_size = stored.size;
        pack(kind, TEXT("1,2\n"), &stored);
        for (size_t size = first_size + 1; size < stored.size; size++)
            check_refused((rowmill_text){stored.data, size}, container_name(kind));
        stored.data[first_size] ^= 0x40;
        check_refused(buffer_text(&stored), container_name(kind));
        buffer_free(&stored);
    }
    buffer_free(&text);
}

static void zeros_may_follow_but_nothing_else(void **state)
{
    (void)state;
    const char zeros[1024] = {0};
    const container_kind kinds[] = {CONTAINER_GZIP, CONTAINER_BZIP2, CONTAINER_XZ, CONTAINER_TAR,
                                    CONTAINER_LZ4,  CONTAINER_ZIP,   CONTAINER_7Z, CONTAINER_ZSTD};
    for (size_t i = 0; i < COUNT_OF(kinds) && can_pack(kinds[i]); i++) {
        byte_buffer stored = {0};
        pack(kinds[i], TEXT("a\n1\n"), &stored);
        assert_true(buffer_append(&stored, zeros, sizeof zeros));
        check_every_way(buffer_text(&stored), TEXT("a\n1\n"), 100);
        assert_true(buffer_print(&stored, "2\n"));
        check_refused(buffer_text(&stored), container_name(kinds[i]));
        buffer_free(&stored);
    }
}

/* A crash leaves zeros where a stream was being appended, and later streams follow them. */
static void a_stream_lost_to_zeros_is_an_error(void **state)
{
    (void)state;
    const char zeros[64] = {0};
    byte_buffer text = sample_text(200 * KIB, 7);
    FOR_EACH_CONTAINER(kind, CONTAINER_LZ4)
    {
        byte_buffer stored = {0};
        for (int stream = 0; stream < 5; stream++)
            pack(kind, buffer_text(&text), &stored);
        assert_true(buffer_append(&stored, zeros, sizeof zeros));
        pack(kind, buffer_text(&text), &stored);
        rowmill_source *source = source_of_bytes("in", buffer_text(&stored));
        check_input_fails(source, 0, alone, ROWMILL_PARSE_ERROR, container_name(kind));
        check_input_fails(source, 0, threaded, ROWMILL_PARSE_ERROR, container_name(kind));
        rowmill_source_free(source);
        buffer_free(&stored);
    }
    buffer_free(&text);
}

static void text_that_starts_like_a_signature_is_text(void **state)
{
    (void)state;
    const char *const texts[] = {"BZh", "BZh9,b\n1,2\n", "PK", "PK,name\n1,x\n", "7z,a\n", "(",
                                 "P*M"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        check_every_way(text_of(texts[i]), text_of(texts[i]), 1);
    rowmill_source *source = source_of_bytes("unpacked.csv.gz", TEXT("a\n1\n"));
    check_input(source, 0, alone, TEXT("a\n1\n"));
    rowmill_source_free(source);
}

static void decoders_are_named_and_limited_in_depth(void **state)
{
    (void)state;
    byte_buffer stored = {0};
    assert_true(buffer_print(&stored, "a\n"));
    for (int depth = 1; depth <= 5; depth++) {
        byte_buffer outer = {0};
        pack(CONTAINER_GZIP, buffer_text(&stored), &outer);
        buffer_free(&stored);
        stored = outer;
        if (depth != 2)
            continue;
        rowmill_source *source = source_of_bytes("v1.0/Data.CSV.GZ.gz", buffer_text(&stored));
        decoded_input *input = open_decoded_input(source, 0, alone);
        assert_string_equal(decoded_input_compression(input), "gzip, gzip");
        assert_string_equal(decoded_input_extension(input), "csv");
        assert_int_equal(decoded_input_size(input), -1);
        decoded_input_close(input);
        rowmill_source_free(source);
    }
    check_refused(buffer_text(&stored), "compressed more than 4 times");
    buffer_free(&stored);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_container_is_recognized_by_content),
        cmocka_unit_test(streams_in_a_row_read_as_one),
        cmocka_unit_test(damage_is_an_error_in_every_container),
        cmocka_unit_test(a_zstd_checksum_is_checked_and_an_empty_lz4_is_empty),
        cmocka_unit_test(the_checksum_around_a_tar_is_reached),
        cmocka_unit_test(a_second_stream_must_be_whole),
        cmocka_unit_test(zeros_may_follow_but_nothing_else),
        cmocka_unit_test(a_stream_lost_to_zeros_is_an_error),
        cmocka_unit_test(text_that_starts_like_a_signature_is_text),
        cmocka_unit_test(decoders_are_named_and_limited_in_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
