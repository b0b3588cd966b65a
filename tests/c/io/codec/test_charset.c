#include "support/samples.h"

static void check_decoded(rowmill_text stored, const char *option, const char *expected)
{
    rowmill_source *sources[] = {source_of_bytes("in", stored), source_of_trickle("in", stored, 1)};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        check_input(sources[i], 0, (decoded_input_settings){.encoding = option}, text_of(expected));
        rowmill_source_free(sources[i]);
    }
}

static void check_refused(rowmill_text stored, const char *option, rowmill_status status,
                          const char *part_of_message)
{
    rowmill_source *source = source_of_bytes("in", stored);
    check_input_fails(source, 0, (decoded_input_settings){.encoding = option}, status,
                      part_of_message);
    rowmill_source_free(source);
}

static void byte_order_marks_decide_and_are_dropped(void **state)
{
    (void)state;
    check_decoded(TEXT("\xEF\xBB\xBF\xEF\xBB\xBFé\xEF\xBB\xBF"), NULL, "é\xEF\xBB\xBF");
    check_decoded(TEXT("\xFF\xFE\xFF\xFE\xE9\0\x3D\xD8\x00\xDE"), NULL, "é😀");
    check_decoded(TEXT("\xFE\xFF\0\xE9"), NULL, "é");
    check_decoded(TEXT("\xFF\xFE\0\0\xE9\0\0\0"), NULL, "é");
    check_decoded(TEXT("\0\0\xFE\xFF\0\0\0\xE9"), NULL, "é");
    check_decoded(TEXT("\xFF\xFE"), NULL, "");
    check_decoded(TEXT("\xEF\xBB\xBF<?xml encoding='latin1'?>é"), NULL,
                  "<?xml encoding='latin1'?>é");
}

static void an_xml_declaration_decides(void **state)
{
    (void)state;
    check_decoded(TEXT("\n<?xml encoding = 'ISO-8859-1'?>\xE9"), NULL,
                  "\n<?xml encoding = 'ISO-8859-1'?>é");
    check_decoded(TEXT("<\0?\0x\0"), NULL, "<?x");
    check_decoded(TEXT("\0<\0?\0x"), NULL, "<?x");
    const char *const unchanged[] = {"<?xml encoding=\"utf-16\"?>é",
                                     "<?xml?><a encoding='latin1'>é",
                                     "<?xml version='1.0'?><a encoding='latin1'>é",
                                     "<?xml encoding=>",
                                     "<?xml encoding='>",
                                     "\xE9"};
    for (size_t i = 0; i < COUNT_OF(unchanged); i++)
        check_decoded(text_of(unchanged[i]), NULL, unchanged[i]);
    check_refused(TEXT("<?xml encoding='Klingon'?>"), NULL, ROWMILL_PARSE_ERROR, "set encoding");
}

static void the_option_wins(void **state)
{
    (void)state;
    check_decoded(TEXT("<?xml encoding='UTF-8'?>\x80"), "cp1252", "<?xml encoding='UTF-8'?>€");
    check_decoded(TEXT("\xE9"), "Latin-1", "é");
    check_decoded(TEXT("\xFF\xFE\xE9\0"), "utf-16-le", "é");
    check_decoded(TEXT("\xFE\xFF\0\xE9"), "utf-16", "é");
    check_decoded(TEXT("xa"), "cp1258",
                  "xa"); /* iconv holds a letter back, in case an accent follows. */
    const char *const unknown[] = {"Klingon", "", "latin1//IGNORE"};
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        check_refused(TEXT("a"), unknown[i], ROWMILL_PLAN_ERROR, "unknown encoding");
}

static void utf8_is_read_in_place(void **state)
{
    (void)state;
    const char *const names[] = {NULL, "utf8", "UTF-8", "utf-8-sig", "US-ASCII", "ascii"};
    rowmill_source *source = source_of_bytes("in", TEXT("\xEF\xBB\xBFxyz"));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        decoded_input *input =
            open_decoded_input(source, 0, (decoded_input_settings){.encoding = names[i]});
        assert_int_equal(decoded_input_size(input), 3);
        assert_null(decoded_input_encoding(input));
        decoded_input_close(input);
    }
    rowmill_source_free(source);
}

static void characters_may_straddle_every_boundary(void **state)
{
    (void)state;
    byte_buffer stored = {0};
    byte_buffer expected = {0};
    assert_true(buffer_append(&stored, "\xFF\xFE", 2));
    while (expected.size < 600 * KIB) {
        assert_true(buffer_append(&stored, "\x3D\xD8\x00\xDE\xAC\x20", 6));
        assert_true(buffer_append(&expected, "😀€", 7));
    }
    rowmill_source *source = source_of_trickle("in", buffer_text(&stored), 1001);
    check_input(source, 0, (decoded_input_settings){0}, buffer_text(&expected));
    check_input(source, 0, (decoded_input_settings){.threads = 1}, buffer_text(&expected));
    rowmill_source_free(source);
    buffer_free(&expected);
    buffer_free(&stored);
}

static void invalid_bytes_are_reported_with_their_offset(void **state)
{
    (void)state;
    rowmill_source *source = source_of_bytes("in", TEXT("\x80\r\nb\x81z"));
    byte_buffer text = {0};
    rowmill_error error;
    assert_int_equal(
        drain(source, 0, (decoded_input_settings){.encoding = "cp1252"}, &text, &error),
        ROWMILL_PARSE_ERROR);
    assert_true(text_equals(buffer_text(&text), TEXT("€\r\nb")));
    assert_int_equal(error.offset, 6);
    assert_int_equal(error.line, 2);
    assert_contains(error.message, "set encoding");
    buffer_free(&text);
    rowmill_source_free(source);
    check_refused(TEXT("\xFF\xFEx\0y"), NULL, ROWMILL_PARSE_ERROR, "ends inside a character");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(byte_order_marks_decide_and_are_dropped),
        cmocka_unit_test(an_xml_declaration_decides),
        cmocka_unit_test(the_option_wins),
        cmocka_unit_test(utf8_is_read_in_place),
        cmocka_unit_test(characters_may_straddle_every_boundary),
        cmocka_unit_test(invalid_bytes_are_reported_with_their_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
