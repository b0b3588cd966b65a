#include <stdlib.h>

#include "formats/csv/format.h"
#include "formats/csv/split.h"
#include "formats/formats.h"
#include "support.h"

#define CSV "format=csv\n"

static void quotes_hold_delimiters_line_ends_and_quotes(void **state)
{
    (void)state;
    check_table("k,t\n1,\"p\n2,q\"\n1,\"p\n2,q\"\n", CSV,
                "k:int64 t:string\n1 \"p\n2,q\"\n1 \"p\n2,q\"\n");
    check_table("k,v\n1,a\n\"2\",\"b,\"\"c\"\"\r\n\"", CSV,
                "k:int64 v:string\n1 \"a\"\n2 \"b,\"c\"\r\n\"\n");
}

static void a_quote_inside_a_field_is_text(void **state)
{
    (void)state;
    check_table("a,b\n1,3\" nail\n2,\"\"\"\"\n3,x\"\"\n", CSV,
                "a:int64 b:string\n1 \"3\" nail\"\n2 \"\"\"\n3 \"x\"\"\"\n");
}

static void only_an_unquoted_empty_field_is_null(void **state)
{
    (void)state;
    check_table("a,b,c\n,\"\",\"\"\nx,y,1\n", CSV,
                "a:string b:string c:int64\nnull \"\" null\n\"x\" \"y\" 1\n");
}

static void line_ends_mix_and_blank_rows_are_skipped(void **state)
{
    (void)state;
    check_table("\na,b\r1,2\r\n\n,\n  \n,,,\r\r3,4\n5,6\r", CSV,
                "a:int64 b:int64\n1 2\n3 4\n5 6\n");
}

static void a_file_may_have_no_rows(void **state)
{
    (void)state;
    check_table("a;b", CSV, "a:string b:string\n");
    check_table("", CSV, "\n");
    check_table("\r\n,\n", CSV, "\n");
}

static void the_delimiter_is_detected(void **state)
{
    (void)state;
    static const char *const inputs[] = {"a;b\nx,y;2\n",        "a\tb\nx,y\t2\n",
                                         "a|b\nx,y|2\n",        "\"a\";\"b\"\n\"x,y\";\"2\"\n",
                                         "sep=:\na:b\nx,y:2\n", "\"sep=;\"\r\na;b\r\nx,y;2\r\n"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        check_table(inputs[i], CSV, "a:string b:int64\n\"x,y\" 2\n");
    check_table("id,tags\n1,a;b;c\n2,d;e;f\n", CSV,
                "id:int64 tags:string\n1 \"a;b;c\"\n2 \"d;e;f\"\n");
    check_table("note\nplain\nleft;right\n", CSV, "note:string\n\"plain\"\n\"left;right\"\n");
}

static void a_doubtful_delimiter_is_warned_of(void **state)
{
    (void)state;
    check_warning("a,b;c\nx,y;z\n", CSV, "\",\" fits as well");
    check_warning("1,5;2,5\n", CSV "has_header=false", "with the delimiter \";\"");
    check_warning("note\nleft;right\nup;down\n", CSV, "read as one column");
}

static void a_space_after_every_delimiter_is_part_of_it(void **state)
{
    (void)state;
    check_warning("a, b\n1, x\n2,\"y\"\n", CSV, "the space after each delimiter");
    check_table("a, b\n1, \"x, y\"\n2,z\n", CSV "delimiter=, ",
                "a:int64 b:string\n1 \"x, y\"\n2 \"z\"\n");
    check_table("a, b\n1, x\n", CSV "delimiter=,", "a:int64 b:string\n1 \" x\"\n");
    check_table("a,b\n1, x\n", CSV, "a:int64 b:string\n1 \" x\"\n");
}

static void check_titles_skipped(const char *input, const char *table)
{
    char *result = read_every_way(text_of(input), CSV);
    assert_true(text_starts_with(text_of(result), text_of(table)));
    assert_non_null(strstr(result, "warning: skipped"));
    free(result);
}

static void titles_above_an_evident_header_are_skipped(void **state)
{
    (void)state;
    static const char table[] = "n:string q:int64 u:string\n\"x\" 1 \"kg\"\n";
    check_titles_skipped("Stock\nn,q,u\nx,1,kg\n", table);
    check_titles_skipped("Stock, May\n\nn;q;u\nx;1;kg\n", table);
    check_titles_skipped("Stock,,\n,,\nn,q,u\nx,1,kg\n", table);
    check_titles_skipped("By,Ann,\nOn,2024-01-02,\n,,\nn,q,u\nx,1,kg\n", table);
    check_titles_skipped("n,q,u\nn,q,u\nx,1,kg\n", table);
    check_titles_skipped("# By Ann\nn,u\nx,kg\n", "n:string u:string\n");
    check_titles_skipped("Sales\n\n,2001,2002\nx,1,2\n", "column_1:string 2001:int64 2002:int64");
}

static void a_doubtful_title_is_never_dropped(void **state)
{
    (void)state;
    check_error("Stock in May\n1;2\n3;4\n", CSV, ROWMILL_PARSE_ERROR, "skip_rows");
    check_error("a,b\n1,2,3\n4,5,6\n", CSV, ROWMILL_PARSE_ERROR, "skip_rows");
    check_error("name\nLee, Ann\nRoy, Bo\n", CSV, ROWMILL_PARSE_ERROR, "needs quotes");
    check_warning("Stock in May,,\n1,2,3\n4,5,6\n", CSV, "set skip_rows to 1");
    check_warning("Who,,Where,\nid,name,x,y\n1,a,2,3\n", CSV, "set skip_rows to 1");
    check_table("a,,c\nx,y,z\n", CSV, "a:string column_2:string c:string\n\"x\" \"y\" \"z\"\n");
}

static void names_are_made_distinct(void **state)
{
    (void)state;
    check_table("a,a,, a_2 ,column_3,\"x\"\"\"\n1,2,3,4,5,6\n", CSV,
                "a:int64 a_3:int64 column_3_2:int64 a_2:int64 column_3:int64 x\":int64\n"
                "1 2 3 4 5 6\n");
}

static void options_name_the_columns(void **state)
{
    (void)state;
    check_table("1,2\n", CSV "has_header=false", "column_1:int64 column_2:int64\n1 2\n");
    check_table("1,2\n", CSV "has_header=false\nnames+=x\nnames+=y", "x:int64 y:int64\n1 2\n");
    check_table("a,b\n1,2\n", CSV "names+=x\nnames+=y", "x:int64 y:int64\n1 2\n");
    check_error("a,b\n1,2\n", CSV "names+=x", ROWMILL_PLAN_ERROR, "the header has 2 fields");
}

static void trailing_delimiters_are_accepted_if_every_row_has_one(void **state)
{
    (void)state;
    check_table("a,b,\n1,2,\n", CSV, "a:int64 b:int64 column_3:string\n1 2 null\n");
    check_table("a,b,\n1,2\n", CSV, "a:int64 b:int64\n1 2\n");
    check_warning("a,b\n1,2,\n3,4,\n", CSV, "rows end in a delimiter");
    check_error("a,b\nx,2\nLee, Ann,\n", CSV, ROWMILL_PARSE_ERROR, "in:3: the row has 3 fields");
}

static void a_row_of_another_width_suggests_an_option(void **state)
{
    (void)state;
    check_error("a,b\n1,2\n3\n", CSV, ROWMILL_PARSE_ERROR, "in:3: the row has 1 field");
    check_error("a,b\n1,2\n3\n", CSV "columns+=a\nfilter=a = 1", ROWMILL_PARSE_ERROR, "pad_rows");
    check_table("a,b\n1,2\n3\n", CSV "pad_rows=true", "a:int64 b:int64\n1 2\n3 null\n");
    check_error("a,b\n1,2\n3,x\\,y\n", CSV "escape_char=", ROWMILL_PARSE_ERROR, "escape_char");
    check_table("1\n2,3\n", CSV "has_header=false\npad_rows=true\ndelimiter=,",
                "column_1:int64 column_2:int64\n1 null\n2 3\n");
}

static void malformed_quotes_are_reported_with_their_position(void **state)
{
    (void)state;
    check_error("a,b\n1,2\n3,\"x\ny\n", CSV, ROWMILL_PARSE_ERROR, "in:3: the quote that opens");
    check_error("a,b\n1,\"x\ny\"z\n", CSV, ROWMILL_PARSE_ERROR, "in:3: text follows");
    check_error("\"a\"x,b\n1,2\n", CSV, ROWMILL_PARSE_ERROR, "in:1: text follows");
    check_error("a,\xE9\n1,2\n", CSV, ROWMILL_PARSE_ERROR, "encoding");
}

static void check_rows_kept(const char *input, const char *options, const char *table)
{
    char *result = read_every_way(text_of(input), options);
    char *warnings = strstr(result, "warning: ");
    if (warnings != NULL)
        *warnings = '\0';
    assert_string_equal(result, table);
    free(result);
}

static void skipping_a_malformed_record_keeps_its_neighbours(void **state)
{
    (void)state;
    static const char *const inputs[] = {"a,b\n1,x\n2,\"open\n3,y\n",
                                         "a,b\n1,x\n2,\"open\n3,\"y\"\n",
                                         "a,b\n1,x\n2,\"p\n7,q\"r\n3,y\n", "a,b\n1,x\n2,,z\n3,y"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        check_rows_kept(inputs[i], CSV "on_error=skip", "a:int64 b:string\n1 \"x\"\n3 \"y\"\n");
}

static void lines_are_skipped_on_request(void **state)
{
    (void)state;
    static const char table[] = "a:int64 b:int64\n1 2\n3 4\n";
    check_table("\"x\r\n\r\na,b\n1,2\n3,4\n", CSV "skip_rows=2", table);
    check_table("a,b\r\n1,2\r\n3,4\r\n\r\n\"Sum\r\n4,6\r\n\r\n", CSV "skip_footer=2", table);
    check_table("a,b\n1,2\n3,4\n\nSum", CSV "skip_footer=2", table);
    check_table("a,b\n1,2\n", CSV "skip_footer=9", "a:string b:string\n");
    check_table("// \"x\na,b\n1,2\n//,\"\n3,4\n//", CSV "comment_prefix=//", table);
    check_table("a\n\"\n#x\"\n", CSV "comment_prefix=#", "a:string\n\"\n#x\"\n");
}

static void quotes_and_escapes_can_be_chosen(void **state)
{
    (void)state;
    check_table("a,b\n'x,''',\"\n", CSV "quote_char='", "a:string b:string\n\"x,'\" \"\"\"\n");
    check_table("a,b\n\"x,\"\n", CSV "quote_char=", "a:string b:string\n\"\"x\" \"\"\"\n");
    check_table("a,b\nx\\,\\\ny,\"\\\"\\\\\"\nC:\\d,z\\", CSV "escape_char=\\",
                "a:string b:string\n\"x,\ny\" \"\"\\\"\n\"C:\\d\" \"z\\\"\n");
}

static void bad_options_and_limits_are_refused(void **state)
{
    (void)state;
    check_error("a\n", CSV "delimiter=", ROWMILL_PLAN_ERROR, "delimiter");
    check_error("a\n", CSV "delimiter=\"", ROWMILL_PLAN_ERROR, "also the quote_char");
    check_error("a\n", CSV "quote_char=''", ROWMILL_PLAN_ERROR, "quote_char");
    check_error("a,b,c\n", CSV "max_columns=2", ROWMILL_LIMIT_ERROR, "max_columns");
}

static void a_filter_may_read_any_column(void **state)
{
    (void)state;
    check_table("a,b,c\n1,\"x\"\"\",p\n2,y,\n3,\"z\",q\n",
                CSV "filter=c = 'p' OR c IS NULL\ndrop+=c",
                "a:int64 b:string\n1 \"x\"\"\n2 \"y\"\n");
}

static void markup_and_binary_are_not_taken_for_csv(void **state)
{
    (void)state;
    assert_true(CSV_ADAPTER.recognize(TEXT("a,b\n")) > 0);
    assert_int_equal(CSV_ADAPTER.recognize(TEXT(" <a/>")), 0);
    assert_int_equal(CSV_ADAPTER.recognize(TEXT("PAR1\0\1")), 0);
}

static void check_splits(const char *record, bool has_multiline_fields)
{
    csv_format format = {.dialect = {.delimiter = ',', .quote = '"', .escape = CSV_NO_CHAR},
                         .width = 2,
                         .has_multiline_fields = has_multiline_fields};
    byte_buffer file = {0};
    size_t size = strlen(record);
    for (int i = 0; i < 12; i++)
        assert_true(buffer_append(&file, record, size));
    for (size_t cut = 0; cut < size; cut++) {
        rowmill_text rest = {file.data + cut, file.size - cut};
        assert_int_equal(cut + csv_split(&format, rest, TEXT("")), size);
    }
    buffer_free(&file);
}

static void a_split_finds_the_next_record_from_any_byte(void **state)
{
    (void)state;
    check_splits("1,\"p\n2,q\n3,r\"\n", true);
    check_splits("\"\n\"\"a\"\",\n\",\"\n,\n\"\r\n", true);
    check_splits("1,\"p\nq\"\n\n,\n", false);
    check_splits("1,3\"\n", false);
    check_splits("\"a\",\"\"\n", false);
}

static uint32_t draw(uint64_t *seed, size_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*seed >> 33) % bound);
}

/* Writes the rows that csv_read_record finds, in the form that read_every_way uses. */
static void render_by_slow_path(const csv_dialect *dialect, rowmill_text input, byte_buffer *out)
{
    assert_true(buffer_print(out, "a:string b:string\n"));
    for (const char *at = input.data, *end = at + input.size; at < end;) {
        csv_field fields[2];
        csv_record record = csv_read_record(dialect, text_between(at, end), true, fields, 2);
        at = record.next;
        for (size_t i = 0; i < 2 && record.kind == CSV_FIELDS && record.width == 2; i++) {
            char value[512];
            int size = (int)csv_decode(dialect, fields[i], value);
            assert_true(fields[i].is_null ? buffer_print(out, "null")
                                          : buffer_print(out, "\"%.*s\"", size, value));
            assert_true(buffer_print(out, i == 0 ? " " : "\n"));
        }
    }
}

static void the_fast_path_agrees_with_the_slow_path(void **state)
{
    (void)state;
    static const char *const pieces[] = {"x",      "\"", "\"\"", "\"a,\n\"\"b\"",
                                         "\"\r\"", "#",  "\\",   "\"a long value, with a comma\"",
                                         "3\"",    "",   "plain"};
    static const char *const line_ends[] = {"\n", "\r\n", "\r", "\n\n", ","};
#define RAW CSV "has_header=false\nnames+=a\nnames+=b\ndelimiter=,\ninfer=none\non_error=skip\n"
    uint64_t seed = 3;
    for (int round = 0; round < 24; round++) {
        bool has_extras = round % 3 == 0;
        csv_dialect dialect = {.delimiter = ',',
                               .quote = '"',
                               .escape = has_extras ? '\\' : CSV_NO_CHAR,
                               .comment_prefix = text_of(has_extras ? "#" : "")};
        byte_buffer input = {0}, expected = {0};
        while (input.size < 150) {
            const char *first = pieces[draw(&seed, COUNT_OF(pieces))];
            const char *second = pieces[draw(&seed, COUNT_OF(pieces))];
            assert_true(buffer_print(&input, "%s,%s%s", first, second,
                                     line_ends[draw(&seed, COUNT_OF(line_ends))]));
        }
        render_by_slow_path(&dialect, buffer_text(&input), &expected);
        check_rows_kept(input.data, has_extras ? RAW "escape_char=\\\ncomment_prefix=#" : RAW,
                        expected.data);
        buffer_free(&input);
        buffer_free(&expected);
    }
}

static void columnwise_conversion_keeps_each_value_and_null(void **state)
{
    (void)state;
    static const char *const cells[][2] = {{"-12,,x", "-12 null \"x\""},
                                           {"\"7\",2.5,\"a\"\"\"", "7 2.5 \"a\"\""},
                                           {",-.25,", "null -0.25 null"},
                                           {"12345678901,3.5,\"\"", "12345678901 3.5 \"\""}};
    uint64_t seed = 4;
    byte_buffer input = {0}, expected = {0};
    assert_true(buffer_print(&input, "n,x,t\r\n"));
    assert_true(buffer_print(&expected, "n:int64 x:float64 t:string\n"));
    for (int row = 0; row < 90; row++) {
        const char *const *cell = cells[draw(&seed, COUNT_OF(cells))];
        assert_true(buffer_print(&input, "%s%s", cell[0], row % 3 == 0 ? "\r\n" : "\n"));
        assert_true(buffer_print(&expected, "%s\n", cell[1]));
    }
    check_table(input.data, CSV, expected.data);
    buffer_free(&input);
    buffer_free(&expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quotes_hold_delimiters_line_ends_and_quotes),
        cmocka_unit_test(a_quote_inside_a_field_is_text),
        cmocka_unit_test(only_an_unquoted_empty_field_is_null),
        cmocka_unit_test(line_ends_mix_and_blank_rows_are_skipped),
        cmocka_unit_test(a_file_may_have_no_rows),
        cmocka_unit_test(the_delimiter_is_detected),
        cmocka_unit_test(a_doubtful_delimiter_is_warned_of),
        cmocka_unit_test(a_space_after_every_delimiter_is_part_of_it),
        cmocka_unit_test(titles_above_an_evident_header_are_skipped),
        cmocka_unit_test(a_doubtful_title_is_never_dropped),
        cmocka_unit_test(names_are_made_distinct),
        cmocka_unit_test(options_name_the_columns),
        cmocka_unit_test(trailing_delimiters_are_accepted_if_every_row_has_one),
        cmocka_unit_test(a_row_of_another_width_suggests_an_option),
        cmocka_unit_test(malformed_quotes_are_reported_with_their_position),
        cmocka_unit_test(skipping_a_malformed_record_keeps_its_neighbours),
        cmocka_unit_test(lines_are_skipped_on_request),
        cmocka_unit_test(quotes_and_escapes_can_be_chosen),
        cmocka_unit_test(bad_options_and_limits_are_refused),
        cmocka_unit_test(a_filter_may_read_any_column),
        cmocka_unit_test(markup_and_binary_are_not_taken_for_csv),
        cmocka_unit_test(a_split_finds_the_next_record_from_any_byte),
        cmocka_unit_test(the_fast_path_agrees_with_the_slow_path),
        cmocka_unit_test(columnwise_conversion_keeps_each_value_and_null),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
