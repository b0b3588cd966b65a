#include "plan/plan.h"
#include "support.h"

static const char ORDERS[] = "{\"Id\":1,\"ship\":{\"city\":\"Oslo\",\"zip\":150},\"n\":5}\n"
                             "{\"Id\":2,\"ship\":{\"city\":\"Rome\",\"zip\":118},\"n\":6}\n";

static void rename_comes_first_and_the_rest_use_new_names(void **state)
{
    (void)state;
    check_table(ORDERS,
                "rename[n]=count\nrename[Id]=n\ndrop+=ship\ntypes[count]=int8\norder+=count",
                "count:int8 n:int64\n5 1\n6 2");
    check_error(ORDERS, "rename[n]=count\ncolumns+=n", ROWMILL_PLAN_ERROR,
                "use its new name, \"count\"");
}

static void a_member_of_a_dropped_struct_cannot_be_kept(void **state)
{
    (void)state;
    check_error(ORDERS, "drop+=ship\ncolumns+=ship.city", ROWMILL_PLAN_ERROR,
                "drop removes \"ship\" around it");
    const char *dotted = "{\"s\":{\"a\":1},\"s.a\":2}\n";
    check_table(dotted, "drop+=s\ncolumns+=s.a", "s.a:int64\n2");
    check_table(dotted, "drop+=s\ncolumns+=s.a\nflatten=true", "s.a:int64\n2");
}

static void a_renamed_member_stays_in_its_struct(void **state)
{
    (void)state;
    const char *expected = "to:{town:string}\n{\"Rome\"}";
    check_table(ORDERS,
                "rename[ship]=to\nrename[ship.city]=town\ncolumns+=to\ndrop+=to.zip\n"
                "filter=to.town = 'Rome'",
                expected);
    check_table(ORDERS,
                "rename[ship]=to\nrename[ship.city]=to.town\ncolumns+=to\ndrop+=to.zip\n"
                "filter=to.town = 'Rome'",
                expected);
}

static void a_new_name_is_the_whole_path_when_flattened_or_selected(void **state)
{
    (void)state;
    check_table(ORDERS, "rename[ship.city]=town\nflatten=true\nlimit=1",
                "Id:int64 town:string ship.zip:int64 n:int64\n1 \"Oslo\" 150 5");
    check_table(ORDERS, "rename[ship.city]=town\ncolumns+=town\nfilter=town <> 'Oslo'",
                "town:string\n\"Rome\"");
}

static void an_exact_name_wins_over_a_path(void **state)
{
    (void)state;
    const char *input = "{\"a\":{\"b\":1},\"a.b\":2}\n{\"a.b\":1,\"a\":{\"b\":2}}\n";
    check_table(input, "columns+=a.b\nfilter=a.b = 2", "a.b:int64\n2");
    check_table(input, "drop+=a.b", "a:{b:int64}\n{1}\n{2}");
}

static void the_filter_reads_columns_that_are_not_kept(void **state)
{
    (void)state;
    check_table(ORDERS, "drop+=ship\nfilter=ship.zip < 120", "Id:int64 n:int64\n2 6");
    check_table(ORDERS, "columns+=n\nfilter=ship IS NOT NULL AND Id = 1", "n:int64\n5");
}

static void a_name_may_differ_in_case_from_one_column(void **state)
{
    (void)state;
    check_table(ORDERS, "rename[N]=k\ncolumns+=ID\ncolumns+=K\nfilter=id > 1 AND iD < 3",
                "Id:int64 k:int64\n2 6");
    check_table("\xC3\x84r,b\n1,2\n", "columns+=\xC3\xA4R", "\xC3\x84r:int64\n1");
    check_table("ab,AB\n1,2\n", "columns+=AB", "AB:int64\n2");
    check_error("ab,AB\n1,2\n", "columns+=Ab", ROWMILL_PLAN_ERROR, "did you mean");
    check_error(ORDERS, "columns+=id\ncolumns+=Id", ROWMILL_PLAN_ERROR, "twice");
}

static void an_unknown_name_suggests_the_nearest(void **state)
{
    (void)state;
    check_error(ORDERS, "types[city]=string", ROWMILL_PLAN_ERROR, "did you mean \"ship.city\"");
    check_error(ORDERS, "rename[shop]=x", ROWMILL_PLAN_ERROR, "did you mean \"ship\"");
    check_error(ORDERS, "filter=ship.city = \"Oslo\"", ROWMILL_PLAN_ERROR, "single quotes");
}

static void an_attribute_can_be_named_with_an_at_sign(void **state)
{
    (void)state;
    check_table("<d><r id='1' k='a'/><r id='2' k='b'/></d>", "columns+=k\nfilter=@id = 2",
                "k:string\n\"b\"");
}

static void a_schema_admits_only_its_fields(void **state)
{
    (void)state;
    const char *schema = "schema[n]=int8\nschema[Id]=string\nschema[ship]=struct<zip:int16>\n";
    byte_buffer options = {0};
    check_error(ORDERS, schema, ROWMILL_SCHEMA_ERROR, "city");
    assert_true(buffer_print(&options, "%sdrop+=ship.city\ndrop+=Id\ntypes[n]=float32", schema));
    check_table(ORDERS, options.data, "n:float32 ship:{zip:int16}\n5.0 {150}\n6.0 {118}");
    buffer_free(&options);
    check_table(ORDERS,
                "schema[ID]=int8\nschema[late]=date\non_unknown=ignore\nfilter=late IS NULL",
                "ID:int8 late:date\n1 null\n2 null");
}

static void a_schema_names_output_columns(void **state)
{
    (void)state;
    check_table(ORDERS,
                "schema[ship.zip]=int16\nschema[town]=string\nrename[ship.city]=town\n"
                "flatten=true\ndrop+=Id\ndrop+=n",
                "ship.zip:int16 town:string\n150 \"Oslo\"\n118 \"Rome\"");
    check_table(ORDERS, "schema[ship.zip]=int16\nschema[n]=int8\ncolumns+=ship.zip",
                "ship.zip:int16\n150\n118");
    check_table("{\"items\":[{\"k\":1},{\"k\":2}]}\n{}\n",
                "schema[items.k]=list<int8>\ncolumns+=items.k", "items.k:[int8]\n[1 2]\nnull");
    check_error(ORDERS, "schema[n]=int8\ncolumns+=Id", ROWMILL_PLAN_ERROR, "schema does not");
}

static void a_format_is_for_one_column_or_for_all(void **state)
{
    (void)state;
    const char *input = "a,b\n03/04/2024,03/04/2024\n";
    const char *expected = "a:date b:date\n2024-04-03 2024-03-04";
    check_table(input, "date_format=%d/%m/%Y\ndate_format[b]=%m/%d/%Y\nfilter=b = '2024-03-04'",
                expected);
    check_table(input,
                "date_format[a]=%d/%m/%Y\ndate_format[b]=%m/%d/%Y\ntypes[a]=date\n"
                "filter=a > b",
                expected);
}

static void a_zone_other_than_utc_needs_times_with_an_offset(void **state)
{
    (void)state;
    const char *options = "types[t]=timestamp[us,Europe/Paris]";
    check_table("t\n2024-01-01T10:00:00+01:00\n", options,
                "t:timestamp[us,UTC]\n2024-01-01T09:00:00Z");
    check_error("t\n2024-01-01T10:00:00\n", options, ROWMILL_PARSE_ERROR, "with an offset");
}

static void a_bad_option_says_how_to_fix_it(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"types[a]=integer64", "column \"a\": \"integer64\" is not a type (try"},
        {"types[a]=list<int8", "is not a type"},
        {"types[a]=struct<x:bool,x:bool>", "two members"},
        {"types[a]=dictionary<int8>", "only strings"},
        {"types=int8", "is a mapping"},
        {"columns[a]=b", "is a list"},
        {"columns+=a\ndrop+=a", "drop removes it"},
        {"on_error=ignore", "fail, skip or null"},
        {"limit=-1", "not a count"},
        {"date_format=dd.mm.yyyy", "strptime"},
        {"thousands=ab", "one character"},
        {"thousands=,\ndecimal_comma=true", "decimal mark"},
        {"dictionary_max_share=5", "from 0 to 1"},
        {"types[a]=list<int8>\nfilter=a = 1", "cannot read a list"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        check_error("a\n1\n", CASES[i][0], ROWMILL_PLAN_ERROR, CASES[i][1]);
    check_error("{\"t\":[{\"k\":1}],\"n\":1}\n{}\n", "filter=t.k = 1", ROWMILL_PLAN_ERROR,
                "cannot read a list");
}

static table_plan *plan_from_lines(const char *lines)
{
    rowmill_options *options = options_from_lines(lines);
    table_plan *plan = NULL;
    assert_int_equal(plan_new(options, &plan, NULL), ROWMILL_OK);
    rowmill_options_free(options);
    return plan;
}

static void binding_starts_again_from_the_users_spelling(void **state)
{
    (void)state;
    table_plan *plan = plan_from_lines("columns+=id");
    const known_field fields[] = {{.name = TEXT("ID"), .parent = -1},
                                  {.name = TEXT("id"), .parent = -1}};
    bool changed = false;
    assert_int_equal(plan_bind_names(plan, fields, 1, &changed, NULL), ROWMILL_OK);
    assert_true(changed && text_equals(plan->columns.items[0], TEXT("ID")));
    assert_int_equal(plan_bind_names(plan, fields, 1, &changed, NULL), ROWMILL_OK);
    assert_false(changed);
    assert_int_equal(plan_bind_names(plan, fields, 2, &changed, NULL), ROWMILL_OK);
    assert_true(changed && text_equals(plan->columns.items[0], TEXT("id")));
    plan_free(plan);
}

static void automatic_dictionaries_need_many_rows_and_few_values(void **state)
{
    (void)state;
    table_plan *plan = plan_from_lines("dictionary=auto");
    assert_true(plan->auto_dictionary);
    assert_false(plan_suits_dictionary(plan, 511, 1));
    assert_true(plan_suits_dictionary(plan, 1000, 50) && !plan_suits_dictionary(plan, 1000, 51));
    assert_true(plan_suits_dictionary(plan, 9999, 256) && !plan_suits_dictionary(plan, 9999, 257));
    plan_free(plan);
    plan = plan_from_lines("dictionary+=auto\ndictionary_min_rows=20");
    assert_false(plan->auto_dictionary);
    assert_true(plan_suits_dictionary(plan, 20, 16) && !plan_suits_dictionary(plan, 20, 17));
    plan_free(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rename_comes_first_and_the_rest_use_new_names),
        cmocka_unit_test(a_member_of_a_dropped_struct_cannot_be_kept),
        cmocka_unit_test(a_renamed_member_stays_in_its_struct),
        cmocka_unit_test(a_new_name_is_the_whole_path_when_flattened_or_selected),
        cmocka_unit_test(an_exact_name_wins_over_a_path),
        cmocka_unit_test(the_filter_reads_columns_that_are_not_kept),
        cmocka_unit_test(a_name_may_differ_in_case_from_one_column),
        cmocka_unit_test(an_unknown_name_suggests_the_nearest),
        cmocka_unit_test(an_attribute_can_be_named_with_an_at_sign),
        cmocka_unit_test(a_schema_admits_only_its_fields),
        cmocka_unit_test(a_schema_names_output_columns),
        cmocka_unit_test(a_format_is_for_one_column_or_for_all),
        cmocka_unit_test(a_zone_other_than_utc_needs_times_with_an_offset),
        cmocka_unit_test(a_bad_option_says_how_to_fix_it),
        cmocka_unit_test(binding_starts_again_from_the_users_spelling),
        cmocka_unit_test(automatic_dictionaries_need_many_rows_and_few_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
