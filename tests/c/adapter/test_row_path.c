#include "adapter/row_path.h"
#include "support.h"

/* The element has the one attribute k="v". */
static bool find_k(void *element, rowmill_text name, rowmill_text *value)
{
    (void)element;
    *value = TEXT("v");
    return text_equals(name, TEXT("k"));
}

static row_path *compile(const char *source, tree_kind kind)
{
    row_path *path;
    assert_int_equal(row_path_compile("rows", text_of(source), kind, &path, NULL), ROWMILL_OK);
    return path;
}

/* `names` are those of an element's ancestors and its own, joined by ">". */
static bool selects(const char *source, tree_kind kind, const char *names)
{
    row_path *path = compile(source, kind);
    const attribute_lookup attributes = {find_k, NULL, NULL};
    row_state state = row_path_start(path);
    while (*names != '\0') {
        const size_t size = strcspn(names, ">");
        state = row_path_step(path, state, (rowmill_text){names, size}, &attributes);
        names += size + (names[size] == '>');
    }
    row_path_free(path);
    return row_state_is_row(state);
}

static void a_name_matches_at_any_depth_and_a_path_from_the_root(void **state)
{
    (void)state;
    assert_true(selects("r", TREE_XML, "r"));
    assert_true(selects("r", TREE_XML, "d>x>r"));
    assert_true(selects("//r", TREE_XML, "d>x>r"));
    assert_true(selects("x/r", TREE_XML, "d>x>x>r"));
    assert_false(selects("x/r", TREE_XML, "d>x>y>r"));
    assert_true(selects("/d/*", TREE_XML, "d>r"));
    assert_false(selects("/d/r", TREE_XML, "d>d>r"));
    assert_false(selects("r", TREE_XML, "d>R"));
}

static void joined_paths_do_not_run_into_each_other(void **state)
{
    (void)state;
    assert_true(selects("/d/a | /d/b", TREE_XML, "d>b"));
    assert_false(selects("/d/a|/b", TREE_XML, "d>a>b"));
}

static void tests_apply_to_any_step(void **state)
{
    (void)state;
    assert_true(selects("d[@k]/r[@k='v'][@k=\"v\"]", TREE_XML, "d>r"));
    assert_false(selects("d[@j]/r", TREE_XML, "d>r"));
    assert_false(selects("r[@k='']", TREE_XML, "d>r"));
}

static void prefixes_are_optional_in_xml_only(void **state)
{
    (void)state;
    assert_true(selects("r", TREE_XML, "p:r"));
    assert_true(selects("p:r", TREE_XML, "p:r"));
    assert_false(selects("p:r", TREE_XML, "q:r"));
    assert_false(selects("r", TREE_JSON, "p:r"));
}

static void every_json_key_can_be_written_as_a_step(void **state)
{
    (void)state;
    const char *const keys[] = {"a b", "a/b", "*", "\"q\"", "it's", " x", "a|b[0]", "@id", "."};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        byte_buffer path = {0};
        assert_true(path_append_step(&path, TREE_JSON, text_of(keys[i])));
        assert_true(selects(path.data, TREE_JSON, keys[i]));
        assert_false(selects(path.data, TREE_JSON, "other"));
        buffer_free(&path);
    }
    assert_true(selects("/", TREE_JSON, ""));
}

static void several_names_are_told_from_one(void **state)
{
    (void)state;
    const char *const sources[] = {"r", "/a/r|/b/r", "/*/r", "/d/*", "a|b"};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        row_path *path = compile(sources[i], TREE_XML);
        assert_int_equal(row_path_has_many_names(path), i >= 3);
        row_path_free(path);
    }
}

static void bad_syntax_is_refused_with_its_place(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"", "a name at position 1"},     {"/d/", "a name at position 4"},
        {"a||b", "a name at position 3"}, {"r[1]", "[@id]"},
        {"r[@k", "\"]\" at position 5"},  {"r[@k='v]", "opens at position 6"},
        {"r]", "the end at position 2"},  {"/d/@k", "an element's name at position 4"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        row_path *path;
        rowmill_error error;
        assert_int_equal(row_path_compile("rows", text_of(cases[i][0]), TREE_XML, &path, &error),
                         ROWMILL_PLAN_ERROR);
        assert_non_null(strstr(error.message, cases[i][1]));
    }
}

static void too_many_steps_are_refused(void **state)
{
    (void)state;
    byte_buffer source = {0};
    row_path *path;
    for (int i = 0; i <= ROW_PATH_MAX_STEPS; i++)
        assert_true(buffer_print(&source, "/a"));
    assert_int_equal(row_path_compile("rows", buffer_text(&source), TREE_XML, &path, NULL),
                     ROWMILL_PLAN_ERROR);
    buffer_free(&source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_matches_at_any_depth_and_a_path_from_the_root),
        cmocka_unit_test(joined_paths_do_not_run_into_each_other),
        cmocka_unit_test(tests_apply_to_any_step),
        cmocka_unit_test(prefixes_are_optional_in_xml_only),
        cmocka_unit_test(every_json_key_can_be_written_as_a_step),
        cmocka_unit_test(several_names_are_told_from_one),
        cmocka_unit_test(bad_syntax_is_refused_with_its_place),
        cmocka_unit_test(too_many_steps_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
