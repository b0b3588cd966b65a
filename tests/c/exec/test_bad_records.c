/* What a bad record may leave behind. */
#include "support.h"

/* The rows that a stream gives before it fails to parse. */
static void check_rows_before_error(const char *input, const char *expected)
{
    rowmill_scan *scan = scan_of(text_of(input), NULL, NULL);
    struct ArrowArrayStream stream;
    byte_buffer shown = {0};
    assert_int_equal(rowmill_scan_stream(scan, &stream, NULL), ROWMILL_OK);
    assert_int_equal(render_stream(&stream, &shown, NULL), ROWMILL_PARSE_ERROR);
    assert_string_equal(shown.data, expected);
    buffer_free(&shown);
    rowmill_scan_free(scan);
}

static void a_malformed_record_does_not_widen_a_stream(void **state)
{
    (void)state;
    check_rows_before_error("<d><r a='1' b='1'/><r a='2' b='2'/><r a='x' !/></d>",
                            "a:int64 b:int64\n1 1\n2 2\n");
}

static void an_instruction_with_a_prefix_is_malformed(void **state)
{
    (void)state;
    check_error("<d><r a='1'/><?p:q?><r a='2'/></d>", "", ROWMILL_PARSE_ERROR, "colon");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_malformed_record_does_not_widen_a_stream),
        cmocka_unit_test(an_instruction_with_a_prefix_is_malformed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
