#include "support.h"

#include <stdlib.h>

#define JSON "format=json\n"
#define SKIPPING JSON "on_error=skip\n"

static char *repeated(const char *before, const char *piece, size_t count, const char *after)
{
    byte_buffer text = {0};
    assert_true(buffer_print(&text, "%s", before));
    for (size_t i = 0; i < count; i++)
        assert_true(buffer_append(&text, piece, strlen(piece)));
    assert_true(buffer_print(&text, "%s", after));
    return text.data;
}

static void every_layout_gives_the_same_rows(void **unused)
{
    (void)unused;
    static const char *const LAYOUTS[] = {
        "{\"a\":1}\n{\"a\":2}\n{\"a\":3}\n",
        "\xEF\xBB\xBF{\"a\":1}\r\n\r\n {\"a\":2}\r\n\xEF\xBB\xBF{\"a\":3}",
        "{\"a\":1}{\"a\":2} {\"a\":3}",
        "{\n  \"a\": 1\n}\n{\n  \"a\": 2\n}\n{\n  \"a\": 3\n}\n",
        "[{\"a\":1},{\"a\":2},{\"a\":3}]",
        "[\n\t{\"a\" : 1} ,\n\t{\"\\u0061\":2},\n\t{\"a\":3}\n]\n",
        "{\"n\":[1],\"d\":{\"items\":[{\"a\":1},{\"a\":2},{\"a\":3}]},\"z\":\"]\"}",
    };
    for (size_t i = 0; i < COUNT_OF(LAYOUTS); i++)
        check_table(LAYOUTS[i], "", "a:int64\n1\n2\n3\n");
}

static void objects_are_structs_and_arrays_are_lists(void **unused)
{
    (void)unused;
    check_table("{\"s\":{\"b\":true},\"l\":[[1],[]],\"o\":[{\"k\":\"x\"},null]}\n"
                "{\"s\":{\"b\":false},\"l\":[[2,3],[]],\"o\":[{\"k\":\"y\"},{}]}\n"
                "{\"s\":null,\"l\":[null]}\n",
                JSON,
                "s:{b:bool} l:[[int64]] o:[{k:string}]\n"
                "{true} [[1] []] [{\"x\"} null]\n"
                "{false} [[2 3] []] [{\"y\"} {null}]\n"
                "null [null] null\n");
}

static void a_row_that_is_no_object_is_the_column_value(void **unused)
{
    (void)unused;
    check_table("[1,2,null,4]", JSON, "value:int64\n1\n2\nnull\n4\n");
    check_table("\"a\" \"b\"\n\"c\"", JSON, "value:string\n\"a\"\n\"b\"\n\"c\"\n");
    check_table("[1,2]\n[3]\n[]\n", JSON, "value:[int64]\n[1 2]\n[3]\n[]\n");
    check_table("12", JSON, "value:int64\n12\n");
}

static void strings_are_decoded_and_stay_strings(void **unused)
{
    (void)unused;
    check_table("[{\"t\":\"1\"},{\"t\":\"\"},{\"t\":\"true\"},{\"t\":\"\\\"\\\\\\/\\t\"},"
                "{\"t\":\"\\u00e9\\u20AC\\ud834\\udd1e\"}]",
                JSON, "t:string\n\"1\"\n\"\"\n\"true\"\n\"\"\\/\t\"\n\"é€𝄞\"\n");
}

static void keys_that_differ_after_a_zero_byte_keep_their_names(void **unused)
{
    (void)unused;
    check_table("{\"a\\u0000b\":1,\"a\\u0000c\":2}", JSON,
                "a\\u0000b:int64 a\\u0000c:int64\n1 2\n");
}

static void a_filter_refuses_a_list_but_compares_json_text(void **unused)
{
    (void)unused;
    const char *input = "{\"a\":2,\"b\":1}\n{\"a\":[],\"b\":2}\n";
    check_error("{\"a\":[],\"b\":2}\n", JSON "filter=a != 1", ROWMILL_PLAN_ERROR, "list");
    check_table(input, JSON "filter=a = '[]'\ncolumns+=b", "b:int64\n2\n");
    check_table(input, JSON "filter=a = '[]'\ntypes[a]=raw", "a:string b:int64\n\"[]\" 2\n");
    check_table(input, JSON "filter=a = '[]'\ntypes[a]=raw\ncolumns+=b", "b:int64\n2\n");
}

static void clashing_kinds_become_json_text(void **unused)
{
    (void)unused;
    check_table("{\"v\":1}\n{\"v\":2}\n{\"v\":\"a\\n\"}\n{\"v\":{\"k\": [1]}}\n{\"v\":null}\n",
                JSON, "v:string\n\"1\"\n\"2\"\n\"\"a\\n\"\"\n\"{\"k\": [1]}\"\nnull\n");
    check_table("{\"v\":{\"k\":1}}\n{\"v\":{\"k\":2}}\n{\"v\":[3]}\n{\"v\":{\"k\":4}}\n", JSON,
                "v:string\n\"{\"k\":1}\"\n\"{\"k\":2}\"\n\"[3]\"\n\"{\"k\":4}\"\n");
    check_table("{\"v\":[1, 2]}\n{\"v\":[]}\n", JSON "types[v]=raw",
                "v:string\n\"[1, 2]\"\n\"[]\"\n");
}

static void late_keys_items_and_digits_are_kept(void **unused)
{
    (void)unused;
    check_table("{\"a\":1}\n{\"a\":1}\n{\"a\":2,\"b\":9}\n", JSON,
                "a:int64 b:int64\n1 null\n1 null\n2 9\n");
    check_table("{\"t\":[]}\n{\"t\":[]}\n{\"t\":[\"x\"]}\n", JSON, "t:[string]\n[]\n[]\n[\"x\"]\n");
    check_table("{\"v\":0.5}\n{\"v\":9007199254740995}\n", JSON,
                "v:decimal(38,1)\n0.5\n9007199254740995.0\n");
}

static void the_last_of_duplicate_keys_wins(void **unused)
{
    (void)unused;
    check_table("{\"s\":\"no\",\"v\":1,\"s\":\"yes\"}\n{\"s\":\"yes\",\"v\":2,\"s\":\"no\"}\n"
                "{\"s\":\"no\",\"v\":3,\"s\":\"yes\"}\n",
                JSON "filter=s = 'yes'", "s:string v:int64\n\"yes\" 1\n\"yes\" 3\n");
    check_table("{\"o\":{\"a\":[1]},\"o\":{\"b\":2}}\n{\"o\":{\"a\":[3],\"a\":[4]}}\n", JSON,
                "o:{a:[int64] b:int64}\n{null 2}\n{[4] null}\n");
}

static void rows_step_through_arrays(void **unused)
{
    (void)unused;
    const char *input = "[{\"g\":[{\"c\":1},{\"c\":2}],\"h\":{\"c\":3}},{\"g\":null},"
                        "{\"g\":[],\"h\":[{\"c\":4}]},{\"g\":[{\"c\":5}]}]";
    check_table(input, JSON "rows=/g", "c:int64\n1\n2\n5\n");
    check_table(input, JSON "rows=c", "value:int64\n1\n2\n3\n4\n5\n");
    check_table(input, JSON "rows=/g[@c='2']", "c:int64\n2\n");
    check_table(input, JSON "rows=/*",
                "_tag:string c:int64\n\"g\" 1\n\"g\" 2\n\"h\" 3\n\"h\" 4\n\"g\" 5\n");
    check_error(input, JSON "rows=/x/y", ROWMILL_PLAN_ERROR, "/g");
}

static void context_comes_from_outside_the_rows(void **unused)
{
    (void)unused;
    check_table("{\"issuer\":\"X\\u0021\",\"items\":[{\"c\":1},{\"c\":2},{\"c\":3}]}",
                JSON "rows=/items\ncontext[issuer]=/issuer",
                "issuer:string c:int64\n\"X!\" 1\n\"X!\" 2\n\"X!\" 3\n");
    check_table("{\"id\":7,\"i\":[{\"c\":1},{\"c\":2}]}\n{\"i\":[{\"c\":3}]}\n",
                JSON "rows=/i\ncontext[id]=../id", "id:int64 c:int64\n7 1\n7 2\nnull 3\n");
    check_warning("{\"i\":[{\"c\":1}],\"id\":7}", JSON "rows=/i\ncontext[id]=../id", "after");
}

static void other_arrays_of_records_are_named(void **unused)
{
    (void)unused;
    check_warning("{\"few\":[{\"a\":1}],\"many\":[{\"b\":1},{\"b\":2},{\"b\":3}]}", JSON, "/few");
}

static void scalars_outside_the_rows_are_named(void **unused)
{
    (void)unused;
    static const char *const CASES[][4] = {
        {"{}],\"t\":[", "1,", "1]}", "32 at /t "},
        {"{}],\"t\":{\"u\":[", "[1],", "[]]}}", "31 at /t/u "},
        {"{}],\"t\":{", "\"7\":{\"k\":null},", "\"z\":{}}}", "31 at /t/*/k "}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char *rest = repeated(CASES[i][0], CASES[i][1], 31, CASES[i][2]);
        char *input = repeated("{\"r\":[", "{\"a\":1},", 20, rest);
        check_warning(input, JSON, CASES[i][3]);
        free(input);
        free(rest);
    }
}

static void malformed_values_are_refused_whether_or_not_they_are_kept(void **unused)
{
    (void)unused;
    static const char *const CASES[][2] = {
        {"01", "leading zeros"},
        {"1.", "a digit"},
        {"-", "a digit"},
        {"1x", "end of a number"},
        {"tru", "a value"},
        {"nan", "write NaN"},
        {"'x'", "double quotes"},
        {"[1,]", "trailing comma"},
        {"\"\\x\"", "valid escape"},
        {"\"\\ud800\"", "surrogate"},
        {"\"\\udc00\\ud800\"", "surrogate"},
        {"\"a\tb\"", "U+0009"},
        {"\"\xFF\"", "UTF-8"},
        {"{\"k\" 1}", "':'"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char *input = repeated("{\"a\":1,\"b\":2}\n{\"a\":1,\"b\":2}\n{\"a\":1,\"b\":", CASES[i][0],
                               1, "}\n");
        check_error(input, JSON, ROWMILL_PARSE_ERROR, "in:3:");
        check_error(input, JSON "columns+=a", ROWMILL_PARSE_ERROR, CASES[i][1]);
        free(input);
    }
    check_error("{\"i\":[{\"a\":1}],\"z\":[01]}", JSON "rows=/i", ROWMILL_PARSE_ERROR, "zeros");
}

static void a_file_cut_anywhere_is_an_error(void **unused)
{
    (void)unused;
    char input[] = "{\"i\":[{\"a\":12},{\"a\":\"\\u00e9\"}],\"z\":true}";
    for (size_t size = sizeof input - 2; size > 0; size--) {
        input[size] = '\0';
        check_error(input, JSON "rows=/i", ROWMILL_PARSE_ERROR, "in:1:");
        check_error(input, SKIPPING "rows=/i", ROWMILL_PARSE_ERROR, "in:1:");
    }
    check_error("{\"a\":1}\n{\"a\":2\n{\"a\":3}\n", JSON, ROWMILL_PARSE_ERROR, "in:2:");
}

static void reading_resumes_at_the_next_record(void **unused)
{
    (void)unused;
    static const char *const DAMAGED[] = {
        "{\"a\":1}\n{\"a\":\n{\"a\":3}\n",
        "{\"a\":1}\n{\"a\":\"x\n{\"a\":3}\n{\"a\":",
        "{\"a\":\n{\"a\":1}\n{\"a\":3}\n",
        "{\"a\":1}\n404 not found\n[INFO] up\n{\"a\":3}\n",
        "{\"a\":1}\n{\"a\":\"x\",\"b\":2,}\n{\"a\":2}}\n{\"a\":3}\n",
        "{\"a\":1}\r{\"a\":\r{\"a\":3}\r",
        "{\"a\":1}{\"a\":x}{\"a\":3}",
        "{\n \"a\": 1\n}\n{\n \"a\": x,\n \"b\": 2\n}\n{\n \"a\": 3\n}\n",
        "{\n \"a\": 1\n}\n{\n \"a\": 2,\n{\n \"a\": 3\n}\n",
        "[{\"a\":1},{\"a\":x,\"b\":\"},{\"},{\"a\":3},]",
        "[{\"a\":1},{\"a\":2,{\"a\":3}]",
        "[{\"a\":1}},{\"a\":3}]",
        "[\n{\"a\":1},\n{\"a\":\n{\"a\":3}\n]",
    };
    for (size_t i = 0; i < COUNT_OF(DAMAGED); i++)
        check_table(DAMAGED[i], SKIPPING, "a:int64\n1\n3\n");
    check_table("{\"i\":[{\"a\":1}]}\n{\"i\":[{\"a\":2},\n{\"i\":[{\"a\":3}]}\n",
                SKIPPING "rows=/i", "a:int64\n1\n3\n");
}

static void a_skipped_record_widens_no_column(void **unused)
{
    (void)unused;
    char *input = repeated("", "{\"a\":1,\"b\":2}\n", 2,
                           "{\"a\":0.5,\"b\":\"x\",\"c\":\n{\"a\":1,\"b\":2}\n");
    check_table(input, SKIPPING, "a:int64 b:int64\n1 2\n1 2\n1 2\n");
    check_table(input, SKIPPING "filter=b > 0", "a:int64 b:int64\n1 2\n1 2\n1 2\n");
    free(input);
}

static void depth_is_limited_everywhere(void **unused)
{
    (void)unused;
    check_table("[{\"a\":[1]}]", JSON "max_depth=3", "a:[int64]\n[1]\n");
    check_error("[{\"a\":[[1]]}]", JSON "max_depth=3", ROWMILL_LIMIT_ERROR, "max_depth");
    check_error("[{\"b\":1,\"a\":[[1]]}]", JSON "max_depth=3\ncolumns+=b", ROWMILL_LIMIT_ERROR,
                "max_depth");
    check_error("{\"a\":[[[1]]],\"i\":[{\"b\":1}]}", JSON "max_depth=3\nrows=/i",
                ROWMILL_LIMIT_ERROR, "max_depth");
}

static void strings_of_every_length_survive_the_vector_loop(void **unused)
{
    (void)unused;
    for (size_t size = 58; size <= 66; size++) {
        char *input = repeated("[\"a\",\"b\",\"", "x", size, "\\n\\u00e9y\"]");
        char *expected = repeated("value:string\n\"a\"\n\"b\"\n\"", "x", size, "\néy\"\n");
        check_table(input, JSON, expected);
        free(input);
        free(expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_gives_the_same_rows),
        cmocka_unit_test(objects_are_structs_and_arrays_are_lists),
        cmocka_unit_test(a_row_that_is_no_object_is_the_column_value),
        cmocka_unit_test(strings_are_decoded_and_stay_strings),
        cmocka_unit_test(keys_that_differ_after_a_zero_byte_keep_their_names),
        cmocka_unit_test(a_filter_refuses_a_list_but_compares_json_text),
        cmocka_unit_test(clashing_kinds_become_json_text),
        cmocka_unit_test(late_keys_items_and_digits_are_kept),
        cmocka_unit_test(the_last_of_duplicate_keys_wins),
        cmocka_unit_test(rows_step_through_arrays),
        cmocka_unit_test(context_comes_from_outside_the_rows),
        cmocka_unit_test(other_arrays_of_records_are_named),
        cmocka_unit_test(scalars_outside_the_rows_are_named),
        cmocka_unit_test(malformed_values_are_refused_whether_or_not_they_are_kept),
        cmocka_unit_test(a_file_cut_anywhere_is_an_error),
        cmocka_unit_test(reading_resumes_at_the_next_record),
        cmocka_unit_test(a_skipped_record_widens_no_column),
        cmocka_unit_test(depth_is_limited_everywhere),
        cmocka_unit_test(strings_of_every_length_survive_the_vector_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
