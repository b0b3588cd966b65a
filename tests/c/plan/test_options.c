#include "plan/option_list.h"
#include "plan/options.h"
#include "support.h"

static void assert_entry(const rowmill_options *options, const char *name, size_t index,
                         const char *key, const char *value)
{
    const char *found_key = "";
    const char *found_value = "";
    assert_true(rowmill_options_get_at(options, name, index, &found_key, &found_value));
    assert_string_equal(found_key == NULL ? "(none)" : found_key, key);
    assert_string_equal(found_value, value);
}

static void set_replaces_and_add_appends_and_put_keeps_its_place(void **state)
{
    (void)state;
    rowmill_options *given =
        options_from_lines("a+=0\nm[x]=1\nm[y]=2\nm[x]=3\nm+=all\na=1\nl+=p\nl+=q");
    assert_int_equal(rowmill_options_set(given, "empty", NULL), ROWMILL_OK);
    rowmill_options *options = options_copy(given);
    rowmill_options_free(given);

    assert_int_equal(options_count(options, "a"), 1);
    assert_true(options_is_single(options, "a") && !options_is_single(options, "l"));
    assert_entry(options, "m", 0, "x", "3");
    assert_entry(options, "m", 1, "y", "2");
    assert_entry(options, "m", 2, "(none)", "all");
    assert_string_equal(rowmill_options_get(options, "l"), "q");
    assert_true(options_has(options, "empty") && !options_has(options, "gone"));
    assert_null(rowmill_options_get(options, "empty"));
    assert_string_equal(rowmill_options_name_at(options, 0), "a");
    assert_string_equal(rowmill_options_name_at(options, 3), "empty");
    assert_null(rowmill_options_name_at(options, 4));
    rowmill_options_free(options);
}

/* Returns -1 if the text is rejected. */
static int64_t count_of(const char *text)
{
    rowmill_options *options = rowmill_options_new();
    assert_int_equal(rowmill_options_set(options, "memory", text), ROWMILL_OK);
    int64_t count = -1;
    rowmill_status status = rowmill_options_get_count(options, "memory", &count, NULL);
    assert_int_equal(status, count < 0 ? ROWMILL_PLAN_ERROR : ROWMILL_OK);
    rowmill_options_free(options);
    return count;
}

static void counts_take_units_and_never_overflow(void **state)
{
    (void)state;
    assert_int_equal(count_of("0"), 0);
    assert_int_equal(count_of("7B"), 7);
    assert_int_equal(count_of("2 kb"), 2000);
    assert_int_equal(count_of("256MiB"), 256 * MIB);
    assert_int_equal(count_of("1.5GiB"), 1536 * MIB);
    assert_int_equal(count_of("9223372036854775807"), INT64_MAX);
    const char *refused[] = {"",          "-1", "1.5", "1e3", "5M", "MiB", "9223372036854775808",
                             "9000000TiB"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_int_equal(count_of(refused[i]), -1);
}

static void a_wrong_word_or_name_is_told_the_right_ones(void **state)
{
    (void)state;
    rowmill_options *options = options_from_lines("flaten=maybe");
    rowmill_error error;
    bool truth = true;
    assert_int_equal(rowmill_options_get_bool(options, "flaten", &truth, &error),
                     ROWMILL_PLAN_ERROR);
    assert_string_equal(error.message, "flaten must be false or true, not \"maybe\"");
    assert_int_equal(option_list_check_names(options, SCOPE_TABLE, NULL, &error),
                     ROWMILL_PLAN_ERROR);
    assert_non_null(strstr(error.message, "\"flatten\""));
    rowmill_options_free(options);
}

static rowmill_status consume_all(void *parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                                  size_t *consumed)
{
    (void)parser;
    (void)sink;
    *consumed = chunk->size;
    return ROWMILL_OK;
}

static void an_adapter_needs_a_known_version_a_name_and_a_parser(void **state)
{
    (void)state;
    rowmill_options *options = rowmill_options_new();
    enum { ACCEPTED = 3 };
    const rowmill_adapter adapters[] = {
        {.version = 1, .name = "x", .parse = consume_all},
        {.version = ROWMILL_ADAPTER_VERSION,
         .flags = ROWMILL_ADAPTER_CARRIES_VALUES,
         .name = "x",
         .parse = consume_all},
        {.version = ROWMILL_ADAPTER_VERSION, .name = "x", .parse = consume_all},
        {.version = ROWMILL_ADAPTER_VERSION + 1, .name = "x", .parse = consume_all},
        {.version = ROWMILL_ADAPTER_VERSION, .flags = 1U << 31, .name = "x", .parse = consume_all},
        {.version = ROWMILL_ADAPTER_VERSION, .parse = consume_all},
        {.version = ROWMILL_ADAPTER_VERSION, .name = "x"}};
    for (size_t i = 0; i < COUNT_OF(adapters); i++)
        assert_int_equal(rowmill_options_add_adapter(options, &adapters[i], NULL),
                         i < ACCEPTED ? ROWMILL_OK : ROWMILL_PLAN_ERROR);
    assert_ptr_equal(options_adapter_at(options, 0), &adapters[ACCEPTED - 1]);
    assert_null(options_adapter_at(options, 1));
    rowmill_options_free(options);
}

#define FIELD(NAME, FORMAT) (&(struct ArrowSchema){.name = (NAME), .format = (FORMAT)})
#define NESTED(NAME, FORMAT, COUNT, ...)          \
    (&(struct ArrowSchema){.name = (NAME),        \
                           .format = (FORMAT),    \
                           .n_children = (COUNT), \
                           .children = (struct ArrowSchema *[]){__VA_ARGS__}})

static void an_arrow_schema_becomes_type_names(void **state)
{
    (void)state;
    struct ArrowSchema dictionary = {.name = "d", .format = "i", .dictionary = FIELD("", "u")};
    struct ArrowSchema *schema =
        NESTED("", "+s", 3, NESTED("s", "+s", 2, FIELD("a\"b", "U"), FIELD("n", "n")),
               NESTED("l", "+L", 1, FIELD("item", "tsm:Europe/Paris")), &dictionary);
    rowmill_options *options = options_from_lines("schema[old]=bool\ntypes[old]=bool");
    assert_int_equal(rowmill_options_set_schema(options, schema, NULL), ROWMILL_OK);
    assert_entry(options, "schema", 0, "s", "struct<\"a\"\"b\":large_string,\"n\":string>");
    assert_entry(options, "schema", 1, "l", "large_list<timestamp[ms,Europe/Paris]>");
    assert_entry(options, "schema", 2, "d", "dictionary<string>");
    assert_int_equal(rowmill_options_put_types(options, schema, NULL), ROWMILL_OK);
    assert_int_equal(options_count(options, "types"), 4);

    rowmill_error error;
    assert_int_equal(
        rowmill_options_set_schema(options, NESTED("", "+s", 1, FIELD("b", "tiM")), &error),
        ROWMILL_PLAN_ERROR);
    assert_string_equal(error.column, "b");
    schema = NESTED("", "+s", 2, FIELD("a", "u"), FIELD("a", "l"));
    assert_int_equal(rowmill_options_set_schema(options, schema, &error), ROWMILL_PLAN_ERROR);
    assert_int_equal(options_count(options, "schema"), 3);
    rowmill_options_free(options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(set_replaces_and_add_appends_and_put_keeps_its_place),
        cmocka_unit_test(counts_take_units_and_never_overflow),
        cmocka_unit_test(a_wrong_word_or_name_is_told_the_right_ones),
        cmocka_unit_test(an_adapter_needs_a_known_version_a_name_and_a_parser),
        cmocka_unit_test(an_arrow_schema_becomes_type_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
