#include "support.h"

static void a_value_does_not_outlive_its_ancestor(void **state)
{
    (void)state;
    const char *input = "<d><shop id='7'><item k='1'/></shop><shop><item k='2'/></shop></d>";
    const char *expected = "s:int64 k:int64\n7 1\nnull 2\n";
    check_table(input, "rows=item\ncontext[s]=../@id", expected);
    check_table(input, "rows=item\ncontext[s]=/d/shop/@id", expected);
}

static void a_relative_path_follows_each_rows_depth(void **state)
{
    (void)state;
    check_table("<d id='1'><r k='1'/><s id='2'><r k='2'/></s><r k='3'/></d>",
                "rows=/d/r|/d/s/r\ncontext[p]=../@id\ncontext[g]=../../@id",
                "p:int64 g:int64 k:int64\n1 null 1\n2 1 2\n1 null 3\n");
    check_table("<C><C t='a'><C c='1'/><C c='2'/></C><C t='b'><C c='3'/></C></C>",
                "rows=C[@c]\ncontext[t]=../@t", "t:string c:int64\n\"a\" 1\n\"a\" 2\n\"b\" 3\n");
}

static void the_nearest_text_before_the_row_is_taken(void **state)
{
    (void)state;
    const char *input = "<d><h><n>1</n></h><r k='1'/><h><n>2</n></h><r k='2'/><h/><r k='3'/></d>";
    const char *expected = "n:int64 k:int64\n1 1\n2 2\n2 3\n";
    check_table(input, "rows=r\ncontext[n]=/d/h/n", expected);
    check_table(input, "rows=r\ncontext[n]=../h/n", expected);
}

static void steps_may_have_tests(void **state)
{
    (void)state;
    check_table("<d><m k='a' v='1'/><m k='b' v='2'/><r x='3'/></d>",
                "rows=r\ncontext[a]=../m[@k='a']/@v", "a:int64 x:int64\n1 3\n");
}

static void json_members_are_context(void **state)
{
    (void)state;
    check_table(
        "{\"issuer\":\"X\",\"shops\":[{\"id\":7,\"items\":[{\"c\":1}]},{\"items\":[{\"c\":2}]}]}",
        "rows=/shops/items\ncontext[i]=/issuer\ncontext[s]=../id",
        "i:string s:int64 c:int64\n\"X\" 7 1\n\"X\" null 2\n");
    check_table("[{\"d\":1,\"l\":[{\"c\":1}]},{\"l\":[{\"c\":2}]}]", "rows=/l\ncontext[d]=/d",
                "d:int64 c:int64\n1 1\nnull 2\n");
}

static void an_element_with_children_is_a_struct(void **state)
{
    (void)state;
    const char *options = "rows=r[t]\ncontext[h]=../h[a='&']\ncontext[i]=../_index\nflatten=true";
    const char *expected = "h.a:string i:int64 t:int64\n\"&\" 1 2\n";
    check_table("<d><g/><g><h><a>&amp;</a></h><h><a/></h><r><t>2</t></r><r/></g></d>", options,
                expected);
    check_table("{\"g\":[{},{\"h\":[{\"a\":\"\\u0026\"},{}],\"r\":[{\"t\":2},{}]}]}", options,
                expected);
}

static void values_that_cannot_be_taken_are_warned_of(void **state)
{
    (void)state;
    check_warning("<d><r k='1'/><n>1</n></d>", "rows=r\ncontext[n]=/d/n", "only after its rows");
    check_warning("<d><r k='1'/><n>1</n></d>", "rows=r\ncontext[n]=../n", "only after its rows");
    check_warning("<d><r k='1'/></d>", "rows=r\ncontext[n]=/d/m", "matches no value");
    check_warning("{\"r\":[{\"k\":1}]}", "rows=r\ncontext[n]=/m", "matches no value");
    check_warning("<d><n><a>1</a><r k='1'/></n></d>", "rows=r\ncontext[n]=../../n", "add a step");
}

static void a_path_must_say_where_it_starts(void **state)
{
    (void)state;
    check_error("<d><r/></d>", "context[n]=n", ROWMILL_PLAN_ERROR, "starts with \"../\" or \"/\"");
    check_error("<d><r/></d>", "context[n]=/a|/b", ROWMILL_PLAN_ERROR, "one path");
    check_error("<d><r/></d>", "context[n]=../a[", ROWMILL_PLAN_ERROR, "context: in");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_does_not_outlive_its_ancestor),
        cmocka_unit_test(a_relative_path_follows_each_rows_depth),
        cmocka_unit_test(the_nearest_text_before_the_row_is_taken),
        cmocka_unit_test(steps_may_have_tests),
        cmocka_unit_test(json_members_are_context),
        cmocka_unit_test(an_element_with_children_is_a_struct),
        cmocka_unit_test(values_that_cannot_be_taken_are_warned_of),
        cmocka_unit_test(a_path_must_say_where_it_starts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
