#include <stdlib.h>

#include "support.h"

static void check_quiet(const char *input, const char *options)
{
    char *result = read_every_way(text_of(input), options);
    assert_null(strstr(result, "error: "));
    assert_null(strstr(result, "warning: "));
    free(result);
}

static void the_outermost_repeated_path_with_the_most_bytes_is_chosen(void **state)
{
    (void)state;
    check_table("<d><h><i/><i/></h><r><t>1</t><t>2</t></r><r><t>3</t></r></d>", "",
                "t:[int64]\n[1 2]\n[3]\n");
    check_table("<d><wrap><r k='1'/><r k='2'/></wrap></d>", "", "k:int64\n1\n2\n");
    check_table("{\"tags\":[\"a\",\"b\"],\"items\":[{\"c\":1},{\"c\":2}]}", "", "c:int64\n1\n2\n");
    check_table("[{\"day\":1,\"items\":[{\"c\":1},{\"c\":2}]}]", "", "c:int64\n1\n2\n");
}

static void a_lone_record_is_one_row(void **state)
{
    (void)state;
    check_table("<d><r k='1'/></d>", "", "k:int64\n1\n");
    check_table("<d><a>1</a><b>2</b></d>", "", "a:int64 b:int64\n1 2\n");
    check_table("<d><r><a>1</a><a>2</a><b>3</b><b>4</b></r></d>", "",
                "a:[int64] b:[int64]\n[1 2] [3 4]\n");
    check_table("{\"n\":1,\"features\":[{\"xy\":[1,2,3,4,5,6,7,8,9]}]}", "",
                "xy:[int64]\n[1 2 3 4 5 6 7 8 9]\n");
}

static void values_outside_the_chosen_rows_are_named(void **state)
{
    (void)state;
    check_warning("<d><r k='1'/><r k='2'/><r k='3'/><w>1</w><w>2</w></d>", "", "2 at /d/w");
    check_warning("<d><r k='1'/><w k='3'/><r k='2'/></d>", "", "1 at /d/w/@k");
    check_warning("<d><w><t>0</t></w><r><t>1</t></r><r><t>2</t></r></d>", "", "1 at /d/w/t");
    check_warning("{\"a\":[{\"k\":1},{\"k\":2}],\"b\":[{\"k\":3}]}", "", "1 at /b/k");
    check_quiet("<d><r k='1'/><r k='2'/><w k='3'/></d>", "rows=r");
    check_quiet("{\"a\":[{\"k\":1},{\"k\":2}],\"b\":3}", "rows=/a");
}

static void a_name_that_matches_two_paths_is_warned_of(void **state)
{
    (void)state;
    const char *input = "<H><Record v='1'/><Group><Record v='1'/></Group></H>";
    check_table(input, "rows=/H/Record", "v:int64\n1\n");
    check_warning(input, "rows=Record", "2 paths: /H/Record, /H/Group/Record");
}

static void no_match_offers_the_nearest_name_and_candidates(void **state)
{
    (void)state;
    const char *input = "<d xmlns='urn:x'><r><a>1</a></r></d>";
    check_error(input, "rows=R", ROWMILL_PLAN_ERROR, "did you mean \"r\"? candidates: /d, /d/r");
    check_error(input, "rows=/x/r", ROWMILL_PLAN_ERROR, "/d/r");
    check_warning(input, "rows=/d/item", "matches nothing");
    check_warning("{\"items\":[]}", "rows=items", "has no rows");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_outermost_repeated_path_with_the_most_bytes_is_chosen),
        cmocka_unit_test(a_lone_record_is_one_row),
        cmocka_unit_test(values_outside_the_chosen_rows_are_named),
        cmocka_unit_test(a_name_that_matches_two_paths_is_warned_of),
        cmocka_unit_test(no_match_offers_the_nearest_name_and_candidates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
