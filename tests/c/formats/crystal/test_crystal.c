#include <stdlib.h>

#include "base/text.h"
#include "support.h"

#define REPORT(areas) "<CrystalReport>" areas "</CrystalReport>"
#define GROUP(areas) "<Group>" areas "</Group>"
#define AREA(name, objects) "<" name "><Section>" objects "</Section></" name ">"
#define DETAILS(objects) AREA("Details", objects)
#define HEADER(objects) AREA("GroupHeader", objects)
#define SUBREPORT(areas) "<Subreport Name='S'>" areas "</Subreport>"
#define FIELD(name, value)                                                   \
    "<Field Name='F" name "' FieldName='{" name "}'><FormattedValue>$" value \
    "</FormattedValue><Value>" value "</Value></Field>"

static void options_choose_field_names_and_raw_or_formatted_values(void **state)
{
    (void)state;
    const char *input =
        REPORT(DETAILS(FIELD("a", "1") "<Text Name='T'><TextValue>x</TextValue></Text>"));
    check_table(input, "", "a:int64 T:string\n1 \"x\"\n");
    check_table(input, "field_names=object\nvalues=formatted",
                "Fa:string T:string\n\"$1\" \"x\"\n");
    check_error(input, "values=pretty", ROWMILL_PLAN_ERROR, "formatted");
}

static void a_self_closing_field_is_empty(void **state)
{
    (void)state;
#define ROW DETAILS("<Field FieldName='{a}'/>" FIELD("b", "1"))
    check_table(REPORT(ROW ROW ROW), "", "a:string b:int64\n\"\" 1\n\"\" 1\n\"\" 1\n");
#undef ROW
}

static void headers_are_carried_onto_the_rows_of_their_group(void **state)
{
    (void)state;
    check_table(
        REPORT(GROUP(HEADER(FIELD("a", "1")) GROUP(HEADER(FIELD("b", "2")) DETAILS(FIELD("c", "3")))
                         GROUP(DETAILS(FIELD("c", "4"))) GROUP(HEADER(FIELD("b", "5"))))),
        "", "a:int64 b:int64 c:int64\n1 2 3\n1 null 4\n1 5 null\n");
}

static void an_outer_header_returns_after_an_inner_one_of_the_same_name(void **state)
{
    (void)state;
#define NESTED(inner)                                                                 \
    REPORT(GROUP(HEADER(FIELD("a", "1")) GROUP(HEADER(FIELD("a", inner)) DETAILS("")) \
                     GROUP(DETAILS(""))))
    check_table(NESTED("2"), "", "a:int64\n2\n1\n");
    check_warning(NESTED("2"), "", "the inner was kept");
    char *agreeing = read_every_way(TEXT(NESTED("1")), "");
    assert_string_equal(agreeing, "a:int64\n1\n1\n");
    free(agreeing);
#undef NESTED
}

static void details_that_repeat_a_header_warn_only_if_they_differ(void **state)
{
    (void)state;
#define BOTH(value) REPORT(GROUP(HEADER(FIELD("a", "1")) DETAILS(FIELD("a", value))))
    check_warning(BOTH("2"), "", "two fields with this name");
    check_warning(BOTH(""), "", "two fields with this name");
    char *agreeing = read_every_way(TEXT(BOTH("1")), "");
    assert_string_equal(agreeing, "a:int64\n1\n");
    free(agreeing);
#undef BOTH
}

static void a_nil_value_keeps_any_text_that_it_has(void **state)
{
    (void)state;
#define ROW(text) DETAILS("<Field Name='a'><Value xsi:nil='true'>" text "</Value></Field>")
    check_table("<CrystalReport xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance'>" ROW("")
                    ROW("") ROW("5") ROW("5") ROW("") "</CrystalReport>",
                "", "a:int64\nnull\nnull\n5\n5\nnull\n");
#undef ROW
}

static void subreports_are_lists_in_rows_and_in_headers(void **state)
{
    (void)state;
    check_table(REPORT(DETAILS(SUBREPORT(GROUP(HEADER(FIELD("a", "1")) DETAILS(
                    FIELD("b", "2")) DETAILS(FIELD("b", "3"))))) DETAILS(SUBREPORT(""))),
                "", "S:[{a:int64 b:int64}]\n[{1 2} {1 3}]\n[]\n");
#define ROW DETAILS(FIELD("b", "2"))
    check_table(REPORT(GROUP(ROW ROW) GROUP(HEADER(SUBREPORT(DETAILS(FIELD("a", "1")))) ROW ROW)
                           GROUP(ROW)),
                "", "b:int64 S:[{a:int64}]\n2 null\n2 null\n2 [{1}]\n2 [{1}]\n2 null\n");
#undef ROW
}

static void a_repeated_field_needs_a_column_only_if_it_differs(void **state)
{
    (void)state;
    check_table(REPORT(DETAILS(FIELD("a", "1") FIELD("a", "1"))), "", "a:int64\n1\n");
    check_warning(REPORT(DETAILS(FIELD("a", "1") FIELD("a", "2"))), "", "it is in \"a_2\"");
}

static void unread_areas_are_named_and_can_be_selected(void **state)
{
    (void)state;
    const char *input = REPORT(GROUP(HEADER(FIELD("a", "1")) DETAILS(FIELD("b", "2"))
                                         AREA("GroupFooter", FIELD("c", "3"))));
    check_warning(input, "", "1 at Group/GroupFooter");
    check_table(input, "rows=GroupFooter", "a:int64 c:int64\n1 3\n");
    check_table(input, "rows=Group", "a:int64 Details:[{b:int64}]\n1 [{2}]\n");
    check_error(input, "rows=Footer", ROWMILL_PLAN_ERROR, "GroupFooter");
    check_warning(REPORT(DETAILS("<CrossTab><Cell>1</Cell></CrossTab>")), "",
                  "1 at Details/CrossTab");
}

static void other_xml_and_cut_reports_are_refused(void **state)
{
    (void)state;
    check_error("<d><r/></d>", "format=crystal", ROWMILL_PARSE_ERROR, "no Crystal Reports export");
    check_error("<CrystalReport><Group>" HEADER(FIELD("a", "1")), "", ROWMILL_PARSE_ERROR, "Group");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_choose_field_names_and_raw_or_formatted_values),
        cmocka_unit_test(a_self_closing_field_is_empty),
        cmocka_unit_test(headers_are_carried_onto_the_rows_of_their_group),
        cmocka_unit_test(an_outer_header_returns_after_an_inner_one_of_the_same_name),
        cmocka_unit_test(details_that_repeat_a_header_warn_only_if_they_differ),
        cmocka_unit_test(a_nil_value_keeps_any_text_that_it_has),
        cmocka_unit_test(subreports_are_lists_in_rows_and_in_headers),
        cmocka_unit_test(a_repeated_field_needs_a_column_only_if_it_differs),
        cmocka_unit_test(unread_areas_are_named_and_can_be_selected),
        cmocka_unit_test(other_xml_and_cut_reports_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
