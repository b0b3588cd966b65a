#include <stdlib.h>

#include "io/file/small_file.h"
#include "support/samples.h"

/* As release 0.1 saves it. */
static const char SAVED[] =
    "{\n  \"version\": 1,\n  \"columns\": [\n"
    "    {\"name\": \"id\", \"type\": \"large_string\"},\n"
    "    {\"name\": \"a \\\"b\\\"\\n\\u202e\\udb40\\udc01\", \"type\": \"dictionary<string>\"},\n"
    "    {\"name\": \"\xC3\xA9\", \"type\": \"large_list<list<struct>>\", \"columns\": [\n"
    "      {\"name\": \"at\", \"type\": \"timestamp[ms,Europe/Paris]\"},\n"
    "      {\"name\": \"none\", \"type\": \"struct\"},\n"
    "      {\"name\": \"price\", \"type\": \"decimal(10,2)\"}\n"
    "    ]}\n  ]\n}\n";

static void a_loaded_schema_is_saved_as_the_same_text(void **state)
{
    (void)state;
    write_file("old.json", TEXT(SAVED));
    struct ArrowSchema schema;
    assert_int_equal(rowmill_schema_load("old.json", &schema, NULL), ROWMILL_OK);
    assert_string_equal(
        schema.children[1]->name,
        "a \"b\"\n\xE2\x80\xAE\xF3\xA0\x80\x81"); /* NOLINT(misc-misleading-bidirectional) */
    assert_int_equal(rowmill_schema_save(&schema, "new.json", NULL), ROWMILL_OK);
    schema.release(&schema);
    byte_buffer text = {0};
    assert_int_equal(small_file_read("new.json", MIB, &text, NULL), ROWMILL_OK);
    assert_string_equal(text.data, SAVED);
    buffer_free(&text);
}

static void the_schema_option_takes_a_path(void **state)
{
    (void)state;
    write_file("s.json", TEXT("{\"columns\": [{\"type\": \"string\", \"name\": \"zip\"}], "
                              "\"note\": [null, -1.5e3], \"version\": 1}"));
    check_table("zip\n1234\n", "format=csv\nschema=s.json", "zip:string\n\"1234\"\n");
    check_error("zip\n1234\n", "format=csv\nschema=none.json", ROWMILL_IO_ERROR, "none.json");
}

static void a_file_that_is_cut_short_is_refused(void **state)
{
    (void)state;
    for (size_t size = 0; size < strlen(SAVED) - 1; size++) {
        write_file("s.json", (rowmill_text){SAVED, size});
        struct ArrowSchema schema;
        assert_int_equal(rowmill_schema_load("s.json", &schema, NULL), ROWMILL_PLAN_ERROR);
    }
}

static void a_wrong_column_is_refused_with_its_line(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"{\"name\": \"a\", \"type\": \"list<in64>\"}", "did you mean \"int64\""},
        {"{\"name\": \"a\", \"type\": \"raw\"}", "unknown type"},
        {"{\"name\": \"a\", \"type\": \"struct<b:int8>\"}", "unknown type"},
        {"{\"name\": \"a\", \"type\": \"int8\", \"size\": 1}", "a column has"},
        {"{\"name\": \"a\\u0000\", \"type\": \"int8\"}", "a column has"},
        {"{\"name\": \"\\ud800\", \"type\": \"int8\"}", "escape"},
        {"{\"name\": \"\\q\", \"type\": \"int8\"}", "escape"},
        {"{\"name\": \"\xFF\", \"type\": \"int8\"}", "UTF-8"},
        {"{\"name\": \"a\", \"type\": \"struct\", \"columns\": 1}", "must be a list"},
        {"{\"name\": \"a\", \"type\": \"int8\", \"columns\": [{\"name\": \"b\", \"type\": "
         "\"int8\"}]}",
         "no struct"},
        {"{\"name\": \"a\", \"type\": \"int8\"},", "value is expected"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        byte_buffer text = {0};
        assert_true(buffer_print(&text, "{\"version\": 1, \"columns\": [\n%s]}", CASES[i][0]));
        write_file("s.json", buffer_text(&text));
        buffer_free(&text);
        struct ArrowSchema schema;
        rowmill_error error;
        assert_int_equal(rowmill_schema_load("s.json", &schema, &error), ROWMILL_PLAN_ERROR);
        assert_contains(error.message, CASES[i][1]);
        assert_string_equal(error.path, "s.json");
        assert_int_equal(error.line, 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_loaded_schema_is_saved_as_the_same_text),
        scratch_test(the_schema_option_takes_a_path),
        scratch_test(a_file_that_is_cut_short_is_refused),
        scratch_test(a_wrong_column_is_refused_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
