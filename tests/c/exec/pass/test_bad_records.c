/* What a bad record may leave behind. */
#include <stdlib.h>

#include "adapter/open_context.h"
#include "support.h"

/* The rows that a stream gives before it fails to parse. */
static void check_rows_before_error(const char *input, const char *lines, const char *expected)
{
    rowmill_options *options = options_from_lines(lines);
    rowmill_scan *scan = scan_of(text_of(input), options, NULL);
    struct ArrowArrayStream stream;
    byte_buffer shown = {0};
    assert_int_equal(rowmill_scan_stream(scan, &stream, NULL), ROWMILL_OK);
    assert_int_equal(render_stream(&stream, &shown, NULL), ROWMILL_PARSE_ERROR);
    assert_string_equal(shown.data, expected);
    buffer_free(&shown);
    rowmill_scan_free(scan);
    rowmill_options_free(options);
}

static void a_malformed_record_does_not_widen_a_stream(void **state)
{
    (void)state;
    /* The last two need the head's values, so a change of type makes them parse it again. */
    static const char *const OPTIONS[] = {"", "dictionary=auto", "flatten=true"};
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
        check_rows_before_error("<d><r a='1' b='1'/><r a='2' b='2'/><r a='x' !/></d>", OPTIONS[i],
                                "a:int64 b:int64\n1 1\n2 2\n");
}

static void an_instruction_with_a_prefix_is_malformed(void **state)
{
    (void)state;
    check_error("<d><r a='1'/><?p:q?><r a='2'/></d>", "", ROWMILL_PARSE_ERROR, "colon");
}

/* The schema of JSON lines that come after the head. */
static void check_late_schema(const char *late, const char *options, const char *expected)
{
    byte_buffer input = {0};
    assert_true(buffer_print(&input, "{\"a\":1}%*s\n%s", (int)HEAD_BYTES, "", late));
    char *shown = read_every_way(buffer_text(&input), options);
    shown[strcspn(shown, "\n")] = '\0';
    assert_string_equal(shown, expected);
    free(shown);
    buffer_free(&input);
}

static void a_filtered_row_shows_a_column_that_a_skipped_one_had_first(void **state)
{
    (void)state;
    check_late_schema("{\"a\":1,\"b\":\"\xFF\"}\n{\"a\":2,\"b\":\"x\"}\n",
                      "on_error=skip\nfilter=a = 1", "a:int64 b:string");
}

static void a_column_of_skipped_rows_alone_stays_hidden(void **state)
{
    (void)state;
    check_late_schema("{\"a\":0.5,\"b\":1}\n{\"a\":0.5,\"b\":2}\n", "on_error=skip\ntypes[a]=int64",
                      "a:int64");
}

static void a_skipped_record_does_not_hide_the_text_of_earlier_ones(void **state)
{
    (void)state;
    rowmill_options *options = options_from_lines("on_error=skip");
    rowmill_scan *scan = scan_of(TEXT("<d><r><a>7</a></r><r><a k='\xFF'/></r></d>"), options, NULL);
    struct ArrowArrayStream stream;
    byte_buffer shown = {0};
    assert_int_equal(rowmill_scan_stream(scan, &stream, NULL), ROWMILL_OK);
    assert_int_equal(render_stream(&stream, &shown, NULL), ROWMILL_OK);
    assert_non_null(strchr(shown.data, '7'));
    buffer_free(&shown);
    rowmill_scan_free(scan);
    rowmill_options_free(options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_malformed_record_does_not_widen_a_stream),
        cmocka_unit_test(an_instruction_with_a_prefix_is_malformed),
        cmocka_unit_test(a_filtered_row_shows_a_column_that_a_skipped_one_had_first),
        cmocka_unit_test(a_column_of_skipped_rows_alone_stays_hidden),
        cmocka_unit_test(a_skipped_record_does_not_hide_the_text_of_earlier_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
