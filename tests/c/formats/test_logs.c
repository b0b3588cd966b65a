#include "support.h"

#define REQUEST "10.0.0.1 - ann [10/Oct/2000:13:55:36 -0700] \"GET /a?b=1 HTTP/1.1\" 200 2326"
#define ODD_REQUEST "::1 - - [11/Oct/2000:00:00:00 +0000] \"\\x16\\\"\" 400 -"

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
    check_warning("s=no v=1 s=yes\n", "", "\"s\" occurs twice");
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

static void web_logs_need_no_options(void **state)
{
    (void)state;
    check_table(REQUEST "\n" ODD_REQUEST "\n", "drop+=ident",
                "host:string user:string time:timestamp[us,UTC] request:string method:string "
                "path:string protocol:string status:int64 size:int64\n"
                "\"10.0.0.1\" \"ann\" 2000-10-10T20:55:36Z \"GET /a?b=1 HTTP/1.1\" \"GET\" "
                "\"/a?b=1\" \"HTTP/1.1\" 200 2326\n"
                "\"::1\" null 2000-10-11T00:00:00Z \"\\x16\\\"\" null null null 400 null");
    check_table(REQUEST " \"-\" \"a \\\"b\\\", c\"\r\n",
                "columns+=referer\ncolumns+=user_agent\nfilter=time > '2000-10-10 20:00'",
                "referer:string user_agent:string\nnull \"a \\\"b\\\", c\"");
}

static void a_line_of_another_log_format_is_an_error(void **state)
{
    (void)state;
    check_error(REQUEST " \"-\" \"x\"\n" REQUEST " \"-\" \"cut", "", ROWMILL_PARSE_ERROR,
                "in:2: the line is not in the combined log format");
    check_error(REQUEST " 0.003\n", "", ROWMILL_PLAN_ERROR, "set pattern");
}

static void named_groups_are_columns(void **state)
{
    (void)state;
    const char *input = "WARN - 12\n\nnoise\nINFO up\n";
    check_table(input, "pattern=^(?P<level>[A-Z]+) (?<text>\\S+)( (?<n>\\d+))?\non_error=skip",
                "level:string text:string n:int64\n\"WARN\" \"-\" 12\n\"INFO\" \"up\" null");
    check_error(input, "pattern=^(?<level>[A-Z]+)", ROWMILL_PARSE_ERROR, "in:3: ");
    check_error(input, "pattern=(\\w+)", ROWMILL_PLAN_ERROR, "no named group");
    check_error(input, "pattern=(?<a>", ROWMILL_PLAN_ERROR, "pattern: ");
    check_error("a\xFF\n", "pattern=(?<a>.+)", ROWMILL_PARSE_ERROR, "encoding");
}

static void other_formats_are_not_taken_for_logs(void **state)
{
    (void)state;
    check_table("a=1,b=2\n3,4\n", "", "a=1:int64 b=2:int64\n3 4");
    check_table("{\"m\":\"x [10/Oct/2000:13:55:36 -0700] \",\"n\":1}\n", "columns+=n",
                "n:int64\n1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(logfmt_keys_are_columns),
        cmocka_unit_test(logfmt_escapes_are_decoded_and_other_backslashes_stay),
        cmocka_unit_test(a_repeated_logfmt_key_keeps_its_last_value_and_warns),
        cmocka_unit_test(a_malformed_logfmt_line_is_named_or_skipped),
        cmocka_unit_test(web_logs_need_no_options),
        cmocka_unit_test(a_line_of_another_log_format_is_an_error),
        cmocka_unit_test(named_groups_are_columns),
        cmocka_unit_test(other_formats_are_not_taken_for_logs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
