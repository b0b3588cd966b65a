#include "support.h"

static void logfmt_keys_are_columns(void **state)
{
    (void)state;
    check_table("level=info n=1 msg=\"a b\"\r\n\n  n=2.5\tcached url=/x?a=\"b\" msg= \nlevel=warn",
                "",
                "level:string n:float64 msg:string cached:bool url:string\n"
                "\"info\" 1.0 \"a b\" null null\n"
                "null 2.5 \"\" true \"/x?a=\"b\"\"\n"
                "\"warn\" null null null null");
}

static void logfmt_escapes_are_decoded_and_other_backslashes_stay(void **state)
{
    (void)state;
    check_table("a=\"\\\"\\t\\u00e9\\ud83d\\ude00\\x41\\\\\" b=\"C:\\Users\\ud83d\\xff\"\n", "",
                "a:string b:string\n\"\"\té😀A\\\" \"C:\\Users\\ud83d\\xff\"");
}

static void a_repeated_logfmt_key_keeps_its_last_value_and_warns(void **state)
{
    (void)state;
    check_table("s=no v=1 s=yes\ns=yes v=2 s=no\n", "filter=s = 'yes'",
                "s:string v:int64\n\"yes\" 1");
    check_warning("s=no v=1 s=yes\n", "", "\"s\": its key occurs twice");
}

static void a_malformed_logfmt_line_is_named_or_skipped(void **state)
{
    (void)state;
    const char *lines[] = {"x=\"cut", "x=\"a\"b", "x=1 =2", "panic here", "12:00 x=1", "x=\"a\\\""};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        byte_buffer input = {0};
        assert_true(buffer_print(&input, "a=1\n%s\na=3\n", lines[i]));
        check_error(input.data, "", ROWMILL_PARSE_ERROR, "in:2: ");
        check_table(input.data, "on_error=skip", "a:int64\n1\n3");
        buffer_free(&input);
    }
}

static void a_csv_header_is_not_taken_for_logfmt(void **state)
{
    (void)state;
    check_table("a=1,b=2\n3,4\n", "", "a=1:int64 b=2:int64\n3 4");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(logfmt_keys_are_columns),
        cmocka_unit_test(logfmt_escapes_are_decoded_and_other_backslashes_stay),
        cmocka_unit_test(a_repeated_logfmt_key_keeps_its_last_value_and_warns),
        cmocka_unit_test(a_malformed_logfmt_line_is_named_or_skipped),
        cmocka_unit_test(a_csv_header_is_not_taken_for_logfmt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
