/* The laws of schemas, on random nested rows: merging the schemas of the parts gives the schema of
 * the whole in any grouping, and serializing changes nothing. */
#include "plan/plan.h"
#include "rowmill/adapter.h"
#include "support.h"
#include "table/column/fields.h"
#include "table/row/put.h"
#include "table/schema/merge.h"
#include "table/schema/serialize.h"
#include "table/schema/snapshot.h"

enum { ROWS = 12, SEEDS = 300 };

static unsigned roll(uint64_t *random, size_t sides)
{
    *random = *random * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((*random >> 33) % sides);
}

/* Elements may repeat, and may be text in one row and a struct in another. */
static void put_random_elements(rowmill_builder *builder, column *parent, uint64_t *random,
                                int depth)
{
    static const char *const names[] = {"a", "b", "c"};
    static const char texts[][ROWMILL_PADDING] = {"1", "2", "2.5", "3", "2024-01-31", "", "x"};
    for (unsigned left = roll(random, 3) + 1; left > 0; left--) {
        field_key key = {.name = text_of(names[roll(random, COUNT_OF(names))]),
                         .role = ROLE_ELEMENT};
        column *field = builder_find_field(builder, parent, &key);
        if (depth > 0 && roll(random, 6) == 0) {
            assert_true(builder_open_struct(builder, field));
            put_random_elements(builder, field, random, depth - 1);
            builder_close_struct(builder, field);
        } else {
            builder_put_text(builder, field, text_of(texts[roll(random, COUNT_OF(texts))]),
                             TEXT_PLAIN);
        }
    }
}

static const table_schema *schema_of_rows(const table_plan *plan, uint64_t seed, int from,
                                          int until)
{
    builder_settings settings = schema_settings(plan);
    rowmill_builder *builder = builder_new(&settings);
    for (int row = from; row < until; row++) {
        uint64_t random = seed * ROWS + (uint64_t)row;
        builder_begin_row(builder);
        put_random_elements(builder, builder->row, &random, 2);
        assert_int_equal(builder_filter_row(builder), ROW_PASSED);
        assert_true(builder_commit_row(builder));
    }
    const table_schema *schema = schema_of_builder(builder, NULL);
    builder_free(builder);
    return schema;
}

static const table_schema *merge(const table_schema *first, const table_schema *second)
{
    const table_schema *merged = NULL;
    assert_int_equal(schema_merge(first->plan, first, second, &merged, NULL), ROWMILL_OK);
    return merged;
}

/* It describes the visible fields. Where an element's text comes among them may differ. */
static void describe(const schema_column *field, byte_buffer *out)
{
    assert_true(buffer_print(out, "%.*s:%d:%d(", TEXT_ARGS(field->resolved.name), field->form,
                             field->form == FORM_PLAIN ? field->type.id : 0));
    if (field->text_member != NULL && field->text_member->is_in_output)
        describe(field->text_member, out);
    for (size_t i = 0; i < field->child_count; i++)
        if (field->children[i] != field->text_member)
            describe(field->children[i], out);
    assert_true(buffer_print(out, ")"));
}

/* Releases `actual`. */
static void assert_same_columns(const table_schema *actual, const table_schema *expected)
{
    byte_buffer first = {0};
    byte_buffer second = {0};
    describe(actual->row, &first);
    describe(expected->row, &second);
    assert_string_equal(first.data, second.data);
    buffer_free(&first);
    buffer_free(&second);
    schema_release(actual);
}

static void merged_parts_equal_the_whole_in_any_grouping(void **state)
{
    const table_plan *plan = *state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        int first_cut = (int)(seed % 5);
        int second_cut = first_cut + (int)(seed % 7);
        const table_schema *a = schema_of_rows(plan, seed, 0, first_cut);
        const table_schema *b = schema_of_rows(plan, seed, first_cut, second_cut);
        const table_schema *c = schema_of_rows(plan, seed, second_cut, ROWS);
        const table_schema *whole = schema_of_rows(plan, seed, 0, ROWS);
        const table_schema *ab = merge(a, b);
        const table_schema *bc = merge(b, c);
        assert_same_columns(merge(ab, c), whole);
        assert_same_columns(merge(a, bc), whole);
        assert_same_columns(merge(whole, b), whole);
        const table_schema *all[] = {a, b, c, whole, ab, bc};
        for (size_t i = 0; i < COUNT_OF(all); i++)
            schema_release(all[i]);
    }
}

static void a_schema_survives_serializing_and_a_cut_one_is_refused(void **state)
{
    const table_plan *plan = *state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const table_schema *original = schema_of_rows(plan, seed, 0, ROWS);
        byte_buffer bytes = {0};
        assert_true(schema_serialize(original, &bytes));
        const table_schema *schema = NULL;
        rowmill_text cut = {bytes.data, seed * 37 % bytes.size};
        assert_int_equal(schema_deserialize(cut, plan->max_depth, &schema), ROWMILL_PLAN_ERROR);
        assert_int_equal(schema_deserialize(buffer_text(&bytes), plan->max_depth, &schema),
                         ROWMILL_OK);
        buffer_free(&bytes);
        assert_int_equal(schema_merge(plan, schema, NULL, &schema, NULL), ROWMILL_OK);
        assert_same_columns(schema, original);
        schema_release(original);
    }
}

static int make_plan(void **state)
{
    return (int)plan_new(NULL, (table_plan **)state, NULL);
}

static int free_plan(void **state)
{
    plan_free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merged_parts_equal_the_whole_in_any_grouping),
        cmocka_unit_test(a_schema_survives_serializing_and_a_cut_one_is_refused),
    };
    return cmocka_run_group_tests(tests, make_plan, free_plan);
}
