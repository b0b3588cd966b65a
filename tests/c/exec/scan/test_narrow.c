/* Narrowed streams: which hints are applied, and that none changes a type or a value. */
#include "support.h"

static void check_narrowed(const char *input, const char *option_lines, const char *hint_lines,
                           const char *expected)
{
    rowmill_options *options = options_from_lines(option_lines);
    rowmill_options *hints = options_from_lines(hint_lines);
    rowmill_error error;
    rowmill_scan *scan = scan_of(text_of(input), options, &error);
    struct ArrowArrayStream stream;
    byte_buffer shown = {0};
    if (rowmill_scan_stream_narrowed(scan, hints, &stream, &error) != ROWMILL_OK)
        fail_msg("%s", error.message);
    /* The stream keeps all that it needs. */
    rowmill_scan_free(scan);
    rowmill_options_free(hints);
    rowmill_options_free(options);
    assert_int_equal(render_stream(&stream, &shown, &error), ROWMILL_OK);
    assert_string_equal(shown.data, expected);
    buffer_free(&shown);
}

static void skipped_rows_still_shape_the_types(void **state)
{
    (void)state;
    const char *input = "k,v,w\n1,7,1\n2,007,2.5\n";
    check_narrowed(input, "", "limit=1", "k:int64 v:string w:float64\n1 \"7\" 1.0\n");
    check_narrowed(input, "", "filter=k = 1\ncolumns+=w\ncolumns+=v",
                   "w:float64 v:string\n1.0 \"7\"\n");
    check_narrowed("k,d\n1,01/02/2024\n2,13/02/2024\n", "",
                   "columns+=k\nfilter=d < DATE '2024-01-15'", "k:int64\n");
}

static void hints_apply_after_the_scans_own_options(void **state)
{
    (void)state;
    const char *input = "k,v\n1,a\n2,b\n3,c\n";
    check_narrowed(input, "rename[v]=w\nfilter=k > 1 -- why", "filter=w <> 'c'\ncolumns+=w",
                   "w:string\n\"b\"\n");
    check_narrowed(input, "limit=2", "filter=k = 3\nlimit=1\ncolumns+=k", "k:int64\n1\n2\n");
}

static void a_hint_that_could_change_the_result_is_ignored(void **state)
{
    (void)state;
    check_narrowed("{\"v\":\"a\"}\n{\"v\":5}\n", "", "filter=v <> 'a'",
                   "v:string\n\"\"a\"\"\n\"5\"\n");
    check_narrowed("{\"a\":{\"b\":1},\"a.b\":2}\n", "flatten=true", "columns+=a.b",
                   "a.b:int64 a.b_2:int64\n1 2\n");
    check_narrowed("a\n1\n", "", "columns+=b\nfilter=a >", "a:int64\n1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skipped_rows_still_shape_the_types),
        cmocka_unit_test(hints_apply_after_the_scans_own_options),
        cmocka_unit_test(a_hint_that_could_change_the_result_is_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
