#include <stdio.h>

#include "support/samples.h"

static const decoded_input_settings alone = {0};

static rowmill_source *choose(rowmill_source *source, const char *pattern)
{
    rowmill_error error;
    if (source_select_members(source, pattern, &(executor_hooks){0}, &error) != ROWMILL_OK)
        fail_msg("%s", error.message);
    return source;
}

static void check_choice_fails(rowmill_text stored, const char *pattern, rowmill_status status,
                               const char *part_of_message)
{
    rowmill_source *source = source_of_bytes("in", stored);
    rowmill_error error;
    assert_int_equal(source_select_members(source, pattern, &(executor_hooks){0}, &error), status);
    assert_contains(error.message, part_of_message);
    assert_string_equal(error.path, "in");
    rowmill_source_free(source);
}

static void members_are_chosen_by_name_or_glob(void **state)
{
    (void)state;
    const sample_member members[] = {{"d/", TEXT("")},
                                     {"d/b.csv", TEXT("b\n")},
                                     {"./a.csv", TEXT("a\n")},
                                     {"[a].csv", TEXT("brackets\n")},
                                     {"README", TEXT("text\n")}};
    for (container_kind kind = CONTAINER_ZIP; kind <= CONTAINER_TAR; kind++) {
        byte_buffer stored = {0};
        pack_members(kind, members, COUNT_OF(members), &stored);
        rowmill_source *source = choose(source_of_trickle("in", buffer_text(&stored), 99), "*.csv");
        assert_int_equal(source_count(source), 3);
        assert_string_equal(source_name(source, 0), "in/d/b.csv");
        check_input(source, 1, alone, TEXT("a\n"));
        check_input(source, 0, alone, TEXT("b\n"));
        check_input(source, 2, alone, TEXT("brackets\n"));
        rowmill_source_free(source);

        source = choose(source_of_bytes("in", buffer_text(&stored)), "[a].csv");
        assert_int_equal(source_count(source), 1);
        check_input(source, 0, alone, TEXT("brackets\n"));
        rowmill_source_free(source);

        const char *listing = "\"d/b.csv\", \"a.csv\", \"[a].csv\", \"README\"";
        check_choice_fails(buffer_text(&stored), "c.csv", ROWMILL_PLAN_ERROR, listing);
        source = choose(source_of_bytes("in", buffer_text(&stored)), NULL);
        check_input_fails(source, 0, alone, ROWMILL_PLAN_ERROR, listing);
        rowmill_source_free(source);
        buffer_free(&stored);
    }
}

static void the_only_member_may_be_compressed_and_lie_among_macos_metadata(void **state)
{
    (void)state;
    byte_buffer inner = {0};
    byte_buffer stored = {0};
    pack(CONTAINER_GZIP, TEXT("{}\n"), &inner);
    const sample_member members[] = {{"._a.jsonl.gz", TEXT("x")},
                                     {"a.jsonl.gz", buffer_text(&inner)},
                                     {"__MACOSX/a", TEXT("x")},
                                     {"d/.DS_Store", TEXT("x")}};
    pack_members(CONTAINER_ZIP, members, COUNT_OF(members), &stored);
    rowmill_source *source = source_of_bytes("in.zip", buffer_text(&stored));
    check_input(source, 0, alone, TEXT("{}\n"));
    decoded_input *input = open_decoded_input(source, 0, alone);
    assert_string_equal(decoded_input_extension(input), "jsonl");
    assert_string_equal(decoded_input_compression(input), "zip, gzip");
    decoded_input_close(input);
    rowmill_source_free(source);
    buffer_free(&stored);
    buffer_free(&inner);
}

static void a_pipe_that_is_not_spooled_still_reports_other_members(void **state)
{
    (void)state;
    byte_buffer text = sample_text(100 * KIB, 1);
    const sample_member members[] = {{"a.csv", buffer_text(&text)}, {"b.csv", TEXT("b\n")}};
    for (container_kind kind = CONTAINER_ZIP; kind <= CONTAINER_TAR; kind++) {
        byte_buffer stored = {0};
        pack_members(kind, members, COUNT_OF(members), &stored);
        rowmill_source *source = source_of_trickle("in", buffer_text(&stored), SIZE_MAX);
        source_stop_spooling(source);
        check_input_fails(source, 0, alone, ROWMILL_PLAN_ERROR, "\"a.csv\", \"b.csv\"");
        rowmill_source_free(source);
        buffer_free(&stored);
    }
    buffer_free(&text);
}

static void a_tar_cut_between_members_is_an_error(void **state)
{
    (void)state;
    const sample_member members[] = {{"a.csv", TEXT("a\n")}, {"b.csv", TEXT("b\n")}};
    byte_buffer stored = {0};
    pack_members(CONTAINER_TAR, members, COUNT_OF(members), &stored);
    for (size_t size = 512; size <= 2048; size += 128)
        check_choice_fails((rowmill_text){stored.data, size}, "*", ROWMILL_PARSE_ERROR,
                           "truncated");
    stored.data[1024] ^= 1;
    check_choice_fails(buffer_text(&stored), "*", ROWMILL_PARSE_ERROR, "corrupt");
    buffer_free(&stored);
}

static void odd_archives_are_explained(void **state)
{
    (void)state;
    check_choice_fails(TEXT("a\n1\n"), "a.csv", ROWMILL_PLAN_ERROR, "no zip, 7z or tar");

    const sample_member twins[] = {{"a.csv", TEXT("1\n")}, {"a.csv", TEXT("2\n")}};
    byte_buffer tar = {0};
    pack_members(CONTAINER_TAR, twins, COUNT_OF(twins), &tar);
    check_choice_fails(buffer_text(&tar), "a.csv", ROWMILL_PARSE_ERROR, "\"a.csv\" twice");

    byte_buffer zip = {0};
    pack(CONTAINER_ZIP, buffer_text(&tar), &zip);
    rowmill_source *source = source_of_bytes("in", buffer_text(&zip));
    check_input_fails(source, 0, alone, ROWMILL_PARSE_ERROR, "itself a tar archive");
    rowmill_source_free(source);

    zip.size = 0;
    pack_members(CONTAINER_ZIP, &(sample_member){"d/", TEXT("")}, 1, &zip);
    source = source_of_bytes("in", buffer_text(&zip));
    check_input_fails(source, 0, alone, ROWMILL_PARSE_ERROR, "holds no file");
    rowmill_source_free(source);
    buffer_free(&zip);
    buffer_free(&tar);
}

/* The start of the archive is overwritten once the first member is read, so any later member that
 * went back there would fail. */
static void members_read_in_order_share_one_cursor(void **state)
{
    (void)state;
    enum { COUNT = 50, SIZE = 3000 };
    byte_buffer text = sample_text(COUNT * SIZE, 2);
    char names[COUNT][16];
    sample_member members[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        (void)snprintf(names[i], sizeof names[i], "%zu.csv", i);
        members[i] = (sample_member){names[i], {text.data + i * SIZE, SIZE}};
    }
    byte_buffer tar = {0};
    byte_buffer stored = {0};
    pack_members(CONTAINER_TAR, members, COUNT, &tar);
    pack(CONTAINER_GZIP, buffer_text(&tar), &stored);
    rowmill_source *source = choose(source_of_bytes("in", buffer_text(&stored)), "*");
    for (size_t i = 0; i < COUNT; i++) {
        check_input(source, i, alone, members[i].text);
        memset(stored.data, 'x', 10);
    }
    rowmill_source_free(source);
    buffer_free(&stored);
    buffer_free(&tar);
    buffer_free(&text);
}

int main(void)
{
    if (!can_pack(CONTAINER_TAR))
        return puts("skipped: built without libarchive") == EOF;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(members_are_chosen_by_name_or_glob),
        cmocka_unit_test(the_only_member_may_be_compressed_and_lie_among_macos_metadata),
        cmocka_unit_test(a_pipe_that_is_not_spooled_still_reports_other_members),
        cmocka_unit_test(a_tar_cut_between_members_is_an_error),
        cmocka_unit_test(odd_archives_are_explained),
        cmocka_unit_test(members_read_in_order_share_one_cursor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
