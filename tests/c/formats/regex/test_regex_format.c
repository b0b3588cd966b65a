#include "support.h"

#define REQUEST "10.0.0.1 - ann [10/Oct/2000:13:55:36 -0700] \"GET /a?b=1 HTTP/1.1\" 200 2326"
#define ODD_REQUEST "::1 - - [11/Oct/2000:00:00:00 +0000] \"\\x16\\\"\" 400 -"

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

static void json_with_a_timestamp_is_not_taken_for_a_web_log(void **state)
{
    (void)state;
    check_table("{\"m\":\"x [10/Oct/2000:13:55:36 -0700] \",\"n\":1}\n", "columns+=n",
                "n:int64\n1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(web_logs_need_no_options),
        cmocka_unit_test(a_line_of_another_log_format_is_an_error),
        cmocka_unit_test(named_groups_are_columns),
        cmocka_unit_test(json_with_a_timestamp_is_not_taken_for_a_web_log),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
