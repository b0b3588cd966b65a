/* What comes after the head: late values, late columns and late shapes. */
#include <stdlib.h>

#include "adapter/open_context.h"
#include "support.h"

typedef struct {
    const char *start;
    const char *repeated; /* Until well past the head, with a long filler for each "~". */
    const char *end;
} late_input;

static byte_buffer expand(late_input input, int64_t bytes)
{
    byte_buffer text = {0};
    assert_true(buffer_print(&text, "%s", input.start));
    int before = (int)strcspn(input.repeated, "~");
    while ((int64_t)text.size < bytes)
        assert_true(buffer_print(&text, "%.*s%2000s%s", before, input.repeated, "",
                                 input.repeated + before + 1));
    assert_true(buffer_print(&text, "%s", input.end));
    return text;
}

/* The schema, the first row and the last. */
static void check_ends(const char *shown, const char *expected)
{
    const char *second_end = strchr(strchr(shown, '\n') + 1, '\n');
    const char *warnings = strstr(shown, "\nwarning: ");
    const char *end = warnings != NULL ? warnings : shown + strlen(shown) - 1;
    const char *last = memrchr(shown, '\n', (size_t)(end - shown));
    byte_buffer ends = {0};
    assert_true(
        buffer_print(&ends, "%.*s%.*s", (int)(second_end - shown), shown, (int)(end - last), last));
    assert_string_equal(ends.data, expected);
    buffer_free(&ends);
}

static char *write_as_a_converter_does(rowmill_scan *scan, int *restarts)
{
    for (*restarts = 0;; ++*restarts) {
        struct ArrowArrayStream stream;
        byte_buffer shown = {0};
        assert_int_equal(rowmill_scan_stream_widening(scan, &stream, NULL), ROWMILL_OK);
        rowmill_status status = render_stream(&stream, &shown, NULL);
        if (status == ROWMILL_OK)
            return shown.data;
        assert_int_equal(status, ROWMILL_WIDENED);
        buffer_free(&shown);
    }
}

static void check_late(late_input input, const char *lines, int passes, const char *expected)
{
    byte_buffer text = expand(input, HEAD_BYTES + 200 * KIB);
    char *shown = read_every_way(buffer_text(&text), lines);
    check_ends(shown, expected);
    free(shown);
    buffer_free(&text);

    text = expand(input, 9 * MIB);
    rowmill_options *options = options_from_lines(lines);
    rowmill_scan *scan = scan_of(buffer_text(&text), options, NULL);
    struct ArrowArrayStream table;
    assert_int_equal(rowmill_scan_read(scan, &table, NULL), ROWMILL_OK);
    assert_int_equal(rowmill_scan_report(scan, ROWMILL_PASSES), passes);
    table.release(&table);
    rowmill_scan_free(scan);

    int restarts = 0;
    scan = scan_of(buffer_text(&text), options, NULL);
    shown = write_as_a_converter_does(scan, &restarts);
    check_ends(shown, expected);
    assert_true(restarts <= 1);
    free(shown);
    rowmill_scan_free(scan);
    rowmill_options_free(options);
    buffer_free(&text);
}

static void a_late_fraction_widens_without_a_second_pass(void **state)
{
    (void)state;
    check_late((late_input){"", "{\"q\":1~}\n", "{\"q\":2.5}"}, "", 1, "q:float64\n1.0\n2.5");
}

static void a_late_code_brings_back_the_text(void **state)
{
    (void)state;
    check_late((late_input){"<d>", "<r z='1.50'~/>", "<r z='00420'/></d>"}, "", 2,
               "z:string\n\"1.50\"\n\"00420\"");
}

static void late_digits_make_a_decimal_of_every_scale_seen(void **state)
{
    (void)state;
    check_late((late_input){"", "{\"v\":0.125~}\n", "{\"v\":9007199254740995}"}, "", 2,
               "v:decimal(38,3)\n0.125\n9007199254740995.000");
}

static void late_columns_and_items_are_null_before(void **state)
{
    (void)state;
    check_late(
        (late_input){"", "{\"a\":null,\"t\":[]~}\n", "{\"a\":{\"x\":1},\"t\":[true],\"b\":9}"}, "",
        1, "a:{x:int64} t:[bool] b:int64\nnull [] null\n{1} [true] 9");
}

static void blanks_become_null_when_a_late_value_gives_a_type(void **state)
{
    (void)state;
    check_late((late_input){"<d>", "<r><n/>~</r>", "<r><n>4</n></r></d>"}, "", 1,
               "n:int64\nnull\n4");
}

static void a_late_date_settles_the_order_of_day_and_month(void **state)
{
    (void)state;
    check_late((late_input){"<d>", "<r d='03/04/2024'~/>", "<r d='31/12/2024'/></d>"}, "", 1,
               "d:date\n2024-04-03\n2024-12-31");
}

static void late_shapes_apply_to_all_rows(void **state)
{
    (void)state;
    check_late((late_input){"<d>", "<r><t>a</t><p>4</p><m><i>x</i></m>~</r>",
                            "<r><t>a</t><t>b</t><p cur='EUR'>5</p><m>y<i>z</i></m></r></d>"},
               "", 2,
               "t:[string] p:{_text:int64 cur:string} m:{i:string _text:string}\n"
               "[\"a\"] {4 null} {\"x\" null}\n"
               "[\"a\" \"b\"] {5 \"EUR\"} {\"z\" \"yz\"}");
}

static void a_late_clash_of_kinds_gives_json_text(void **state)
{
    (void)state;
    check_late((late_input){"", "{\"v\":\"1\"~}\n", "{\"v\":1}"}, "", 2,
               "v:string\n\"\"1\"\"\n\"1\"");
}

static void a_late_clash_of_names_renames_the_attribute(void **state)
{
    (void)state;
    late_input input = {"<d>", "<r id='1'~/>", "<r id='2'><id>x</id></r></d>"};
    check_late(input, "", 2, "@id:int64 id:string\n1 null\n2 \"x\"");
}

static void a_late_column_can_be_named_in_another_case(void **state)
{
    (void)state;
    byte_buffer text = expand((late_input){"", "{\"a\":1~}\n", "{\"a\":2,\"Late\":3}"}, 2 * MIB);
    check_table(text.data, "filter=late = 3", "a:int64 Late:int64\n2 3");
    check_error(text.data, "columns+=lat", ROWMILL_PLAN_ERROR, "Late");
    buffer_free(&text);
}

static void rows_past_the_head_that_are_not_kept_do_not_widen(void **state)
{
    (void)state;
    byte_buffer text =
        expand((late_input){"{\"k\":1,\"v\":1}\n", "{\"k\":0,\"v\":2~}\n",
                            "{\"v\":2.5,\"k\":0}\n{\"k\":1,\"v\":3}\n{\"k\":1,\"v\":4.5}\n{oops"},
               2 * MIB);
    check_table(text.data, "filter=k = 1\nlimit=2", "k:int64 v:int64\n1 1\n1 3");
    buffer_free(&text);
}

static rowmill_status stream_all(const byte_buffer *text, const char *lines, byte_buffer *shown,
                                 rowmill_error *error)
{
    rowmill_options *options = options_from_lines(lines);
    rowmill_scan *scan = scan_of(buffer_text(text), options, NULL);
    struct ArrowArrayStream stream;
    assert_int_equal(rowmill_scan_stream(scan, &stream, NULL), ROWMILL_OK);
    rowmill_scan_free(scan);
    rowmill_options_free(options);
    shown->size = 0;
    return render_stream(&stream, shown, error);
}

static void a_stream_reports_what_its_sample_missed(void **state)
{
    (void)state;
    static const char *const misfits[][2] = {{"<r><v>2.5</v></r>", "\"2.5\" is not an int64"},
                                             {"<r><w>1</w></r>", "new column"},
                                             {"<r><v>1</v><v>2</v></r>", "repeated"},
                                             {"<r><v a='1'>1</v></r>", "nested"}};
    byte_buffer rest =
        expand((late_input){"", "<r><v>1</v>~</r>\n", "<r><v>1</v><end>7</end></r></d>"}, 20 * MIB);
    byte_buffer shown = {0};
    for (size_t i = 0; i < COUNT_OF(misfits); i++) {
        /* Between the first two windows. */
        byte_buffer text = expand((late_input){"<d>", "<r><v>1</v>~</r>\n", misfits[i][0]},
                                  HEAD_BYTES + 100 * KIB);
        assert_true(buffer_append(&text, rest.data, rest.size));
        rowmill_error error;
        assert_int_equal(stream_all(&text, "", &shown, &error), ROWMILL_SCHEMA_ERROR);
        assert_non_null(strstr(error.message, misfits[i][1]));
        assert_non_null(strstr(error.message, "infer=\"all\""));
        assert_true(error.line > 500 && error.column[0] != '\0');
        assert_int_equal(stream_all(&text, "on_error=skip", &shown, &error), ROWMILL_OK);
        check_ends(shown.data, "v:int64 end:int64\n1 null\n1 7");
        assert_int_equal(stream_all(&text, "on_error=null", &shown, &error), ROWMILL_OK);
        assert_non_null(strstr(shown.data, "\nnull null\n"));
        assert_int_equal(stream_all(&text, "infer=all", &shown, &error), ROWMILL_OK);
        buffer_free(&text);
    }
    buffer_free(&shown);
    buffer_free(&rest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_late_fraction_widens_without_a_second_pass),
        cmocka_unit_test(a_late_code_brings_back_the_text),
        cmocka_unit_test(late_digits_make_a_decimal_of_every_scale_seen),
        cmocka_unit_test(late_columns_and_items_are_null_before),
        cmocka_unit_test(blanks_become_null_when_a_late_value_gives_a_type),
        cmocka_unit_test(a_late_date_settles_the_order_of_day_and_month),
        cmocka_unit_test(late_shapes_apply_to_all_rows),
        cmocka_unit_test(a_late_clash_of_kinds_gives_json_text),
        cmocka_unit_test(a_late_clash_of_names_renames_the_attribute),
        cmocka_unit_test(a_late_column_can_be_named_in_another_case),
        cmocka_unit_test(rows_past_the_head_that_are_not_kept_do_not_widen),
        cmocka_unit_test(a_stream_reports_what_its_sample_missed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
