#include <stdio.h>
#include <stdlib.h>

#include "support.h"
#include "table/column/storage.h"

#define OK(call) assert_int_equal(call, ROWMILL_OK)

static rowmill_builder *builder_with(const char *lines)
{
    rowmill_options *options = options_from_lines(lines);
    rowmill_builder *builder = NULL;
    OK(rowmill_builder_new(options, 0, &builder, NULL));
    rowmill_options_free(options);
    return builder;
}

/* Opens a row and puts the "name=value" words. A value is an integer or a float if it parses as
 * one, and text otherwise. */
static void put_words(rowmill_builder *builder, const char *words)
{
    OK(rowmill_builder_begin_row(builder));
    for (const char *at = words; *at != '\0'; at += strspn(at, " ")) {
        rowmill_text name = {at, strcspn(at, "=")};
        rowmill_text text = {at + name.size + 1, strcspn(at + name.size + 1, " ")};
        at = text.data + text.size;
        char *end = NULL;
        rowmill_value value = {.kind = ROWMILL_INT64, .as.int64 = strtoll(text.data, &end, 10)};
        if (end != at)
            value = (rowmill_value){.kind = ROWMILL_FLOAT64, .as.float64 = strtod(text.data, &end)};
        if (end != at)
            value = (rowmill_value){.kind = ROWMILL_TEXT, .as.text = text};
        OK(rowmill_builder_put(builder, name, &value));
    }
}

static void add_row(rowmill_builder *builder, const char *words)
{
    put_words(builder, words);
    OK(rowmill_builder_end_row(builder, NULL));
}

static void check_rows(rowmill_builder *builder, const char *expected)
{
    struct ArrowSchema schema;
    struct ArrowArray batch;
    byte_buffer rendered = {0};
    assert_true(builder_is_sound(builder));
    OK(rowmill_builder_finish(builder, &schema, &batch, NULL));
    render_schema(&schema, &rendered);
    assert_true(buffer_print(&rendered, "\n"));
    render_rows(&schema, &batch, &rendered);
    assert_string_equal(rendered.data, expected);
    assert_true(builder_is_sound(builder));
    schema.release(&schema);
    batch.release(&batch);
    buffer_free(&rendered);
}

static void check_and_free(rowmill_builder *builder, const char *expected)
{
    check_rows(builder, expected);
    rowmill_builder_free(builder);
}

static void no_columns_give_an_empty_batch(void **state)
{
    (void)state;
    check_and_free(builder_with(""), "\n");
}

static void types_widen_without_loss(void **state)
{
    (void)state;
    rowmill_builder *builder = builder_with("");
    add_row(builder, "a=1 b=1 c=9007199254740995");
    add_row(builder, "a=2.5 b=x c=0.5");
    check_and_free(
        builder,
        "a:float64 b:string c:decimal(38,1)\n1.0 \"1\" 9007199254740995.0\n2.5 \"x\" 0.5\n");
}

static void an_aborted_or_rejected_row_leaves_nothing(void **state)
{
    (void)state;
    rowmill_builder *builder = builder_with("filter=k = 1");
    add_row(builder, "k=1 n=1");
    put_words(builder, "k=1 n=2.5 new=x");
    rowmill_builder_abort_row(builder);
    add_row(builder, "n=text k=2");
    add_row(builder, "k=1");
    put_words(builder, "k=1 n=7");
    check_and_free(builder, "k:int64 n:int64\n1 1\n1 null\n");
}

static void the_last_write_decides_the_filter(void **state)
{
    (void)state;
    rowmill_builder *builder = builder_with("filter=s = 'yes'");
    add_row(builder, "s=no v=1 s=yes");
    add_row(builder, "s=yes v=2 s=no");
    put_words(builder, "s=no");
    assert_true(rowmill_builder_rejects_row(builder));
    check_and_free(builder, "s:string v:int64\n\"yes\" 1\n");
}

static void a_filter_waits_for_late_and_absent_columns(void **state)
{
    (void)state;
    rowmill_builder *builder = builder_with("filter=a = 'x' AND b IN (1, 2)");
    add_row(builder, "a=x b=2");
    add_row(builder, "a=x");
    add_row(builder, "b=1 a=y");
    check_and_free(builder, "a:string b:int64\n\"x\" 2\n");
}

static void two_fields_of_one_name_share_a_column_and_warn(void **state)
{
    (void)state;
    rowmill_builder *builder = builder_with("rename[a]=x\nrename[b]=x");
    add_row(builder, "a=1");
    add_row(builder, "b=2");
    assert_null(rowmill_builder_warning(builder, 0));
    add_row(builder, "b=3 a=4");
    assert_non_null(strstr(rowmill_builder_warning(builder, 0), "\"x\""));
    check_and_free(builder, "x:int64\n1\n2\n4\n");
}

static void a_bad_value_fails_only_its_row(void **state)
{
    (void)state;
    rowmill_builder *builder = builder_with("types[n]=int8");
    rowmill_error error;
    put_words(builder, "n=300");
    assert_int_equal(rowmill_builder_end_row(builder, &error), ROWMILL_PARSE_ERROR);
    assert_string_equal(error.column, "n");
    add_row(builder, "n=bad n=3");
    check_and_free(builder, "n:int8\n3\n");
}

static void a_schema_is_frozen(void **state)
{
    (void)state;
    rowmill_builder *builder = builder_with("schema[b]=int32\nschema[a]=list<string>");
    rowmill_error error;
    put_words(builder, "b=1 c=2");
    assert_int_equal(rowmill_builder_end_row(builder, &error), ROWMILL_SCHEMA_ERROR);
    assert_string_equal(error.column, "c");
    add_row(builder, "b=1");
    check_and_free(builder, "b:int32 a:[string]\n1 null\n");

    builder = builder_with("schema[b]=int32\non_unknown=ignore");
    add_row(builder, "b=1 c=2");
    check_and_free(builder, "b:int32\n1\n");
}

static void named_columns_exist_and_are_ordered(void **state)
{
    (void)state;
    rowmill_builder *builder = builder_with("order+=z\norder+=b\ntypes[t]=date\nlimit=1");
    add_row(builder, "a=1 b=2");
    add_row(builder, "a=3 c=4");
    check_and_free(builder, "z:string b:int64 a:int64 t:date\nnull 2 1 null\n");
}

static void structs_and_plain_values_do_not_mix(void **state)
{
    (void)state;
    rowmill_builder *builder = builder_with("");
    add_row(builder, "a=1");
    rowmill_slot slot = 0;
    OK(rowmill_builder_find_slot(builder, ROWMILL_ROW, TEXT("a"), &slot));
    OK(rowmill_builder_begin_row(builder));
    OK(rowmill_builder_begin_struct(builder, slot));
    OK(rowmill_builder_put_text(builder, TEXT("x"), TEXT("y")));
    OK(rowmill_builder_end_struct(builder));
    assert_int_equal(rowmill_builder_end_row(builder, NULL), ROWMILL_SCHEMA_ERROR);
    check_and_free(builder, "a:int64\n1\n");
}

static void a_repeating_field_is_a_list(void **state)
{
    (void)state;
    rowmill_builder *builder = builder_with("");
    rowmill_slot slot = 0;
    OK(rowmill_builder_find_repeating_slot(builder, ROWMILL_ROW, TEXT("t"), &slot));
    for (int count = 0; count < 3; count++) {
        OK(rowmill_builder_begin_row(builder));
        for (int i = 0; i < count; i++)
            OK(rowmill_builder_put_text_at(builder, slot, TEXT("v")));
        OK(rowmill_builder_end_row(builder, NULL));
    }
    check_and_free(builder, "t:[string]\nnull\n[\"v\"]\n[\"v\" \"v\"]\n");
}

static void misuse_and_invalid_text_are_refused(void **state)
{
    (void)state;
    rowmill_builder *builder = builder_with("");
    assert_int_equal(rowmill_builder_put_text(builder, TEXT("a"), TEXT("b")), ROWMILL_MISUSE);
    assert_int_equal(rowmill_builder_end_row(builder, NULL), ROWMILL_MISUSE);
    OK(rowmill_builder_begin_row(builder));
    assert_int_equal(rowmill_builder_begin_row(builder), ROWMILL_MISUSE);
    assert_int_equal(rowmill_builder_put_text_at(builder, 99, TEXT("b")), ROWMILL_MISUSE);
    assert_int_equal(rowmill_builder_end_struct(builder), ROWMILL_MISUSE);
    OK(rowmill_builder_put_text(builder, TEXT("a"), TEXT("\xFF")));
    assert_int_equal(rowmill_builder_end_row(builder, NULL), ROWMILL_PARSE_ERROR);
    check_and_free(builder, "\n");
}

static void too_many_columns_are_refused(void **state)
{
    (void)state;
    rowmill_builder *builder = builder_with("max_columns=2");
    rowmill_error error;
    put_words(builder, "a=1 b=2");
    assert_int_equal(rowmill_builder_put_text(builder, TEXT("c"), TEXT("3")), ROWMILL_LIMIT_ERROR);
    assert_int_equal(rowmill_builder_end_row(builder, &error), ROWMILL_LIMIT_ERROR);
    assert_non_null(strstr(error.message, "max_columns"));
    add_row(builder, "b=5");
    check_and_free(builder, "b:int64\n5\n");
}

static void finish_keeps_columns_and_reset_forgets_them(void **state)
{
    (void)state;
    rowmill_builder *builder = builder_with("drop+=d");
    add_row(builder, "a=1 b=x d=1");
    check_rows(builder, "a:int64 b:string\n1 \"x\"\n");
    add_row(builder, "b=y");
    check_rows(builder, "a:int64 b:string\nnull \"y\"\n");
    add_row(builder, "a=5");
    rowmill_builder_reset(builder);
    add_row(builder, "b=2 d=1 a=z");
    check_and_free(builder, "b:int64 a:string\n2 \"z\"\n");
}

static void extend_unites_columns_and_widens(void **state)
{
    (void)state;
    rowmill_builder *builder = builder_with("");
    rowmill_builder *other = builder_with("");
    add_row(builder, "a=1 b=x");
    add_row(other, "c=3 a=2.5");
    OK(rowmill_builder_extend(builder, other, NULL));
    assert_int_equal(rowmill_builder_extend(builder, builder, NULL), ROWMILL_MISUSE);
    check_and_free(other, "c:int64 a:float64\n3 2.5\n");
    check_and_free(builder, "a:float64 b:string c:int64\n1.0 \"x\" null\n2.5 null 3\n");
}

static void a_column_can_be_measured_and_taken_out(void **state)
{
    (void)state;
    rowmill_builder *builder = builder_with("");
    add_row(builder, "a=1 b=xyz");
    add_row(builder, "a=2 b=w");
    rowmill_text name;
    int64_t used = 0;
    int64_t reserved = 0;
    assert_true(rowmill_builder_measure_column(builder, 0, &name, &used, &reserved));
    assert_true(text_equals(name, TEXT("a")) && used >= 16 && used <= 17 && reserved >= used);

    struct ArrowSchema schema;
    struct ArrowArray values;
    assert_int_equal(rowmill_builder_take_column(builder, TEXT("z"), &schema, &values, NULL),
                     ROWMILL_PLAN_ERROR);
    OK(rowmill_builder_take_column(builder, TEXT("a"), &schema, &values, NULL));
    assert_false(rowmill_builder_measure_column(builder, 1, &name, &used, &reserved));
    add_row(builder, "b=v");
    check_and_free(builder, "b:string\n\"xyz\"\n\"w\"\n\"v\"\n");
    assert_string_equal(schema.format, "l");
    assert_int_equal(values.length, 2);
    assert_int_equal(((const int64_t *)values.buffers[1])[1], 2);
    schema.release(&schema);
    values.release(&values);
}

static bool becomes_dictionary(int rows, int distinct)
{
    rowmill_builder *builder = builder_with("dictionary=auto\nfilter=w <> 'no'");
    for (int row = 0; row < rows; row++) {
        char words[32];
        (void)snprintf(words, sizeof words, "w=v%d", row % distinct);
        add_row(builder, words);
        add_row(builder, "w=no");
    }
    struct ArrowSchema schema;
    struct ArrowArray batch;
    OK(rowmill_builder_finish(builder, &schema, &batch, NULL));
    rowmill_builder_free(builder);
    bool is_dictionary = schema.children[0]->dictionary != NULL;
    if (is_dictionary)
        assert_int_equal(batch.children[0]->dictionary->length, distinct);
    schema.release(&schema);
    batch.release(&batch);
    return is_dictionary;
}

static void few_distinct_values_make_a_dictionary(void **state)
{
    (void)state;
    assert_false(becomes_dictionary(511, 2));
    assert_true(becomes_dictionary(512, 25));
    assert_false(becomes_dictionary(512, 26));
    assert_true(becomes_dictionary(6000, 256));
    assert_false(becomes_dictionary(6000, 257));
}

static void a_slot_that_was_never_given_out_is_misuse(void **state)
{
    (void)state;
    rowmill_builder *builder = builder_with("");
    rowmill_slot slot = 0;
    OK(rowmill_builder_find_repeating_slot(builder, ROWMILL_ROW, TEXT("a"), &slot));
    OK(rowmill_builder_begin_row(builder));
    OK(rowmill_builder_put_text_at(builder, slot, TEXT("x")));
    assert_int_equal(rowmill_builder_put_text_at(builder, slot + 1, TEXT("y")), ROWMILL_MISUSE);
    OK(rowmill_builder_end_row(builder, NULL));
    check_and_free(builder, "a:[string]\n[\"x\"]\n");
}

static rowmill_value random_value(size_t column_number, unsigned *seed)
{
    static const char *const WORDS[] = {"", "a", "card", "caf\xC3\xA9", "more than sixteen bytes"};
    int number = rand_r(seed);
    if (number % 97 == 0)
        return (rowmill_value){.kind = ROWMILL_NULL};
    if (column_number % 3 == 0)
        return (rowmill_value){ROWMILL_TEXT, .as.text = text_of(WORDS[number % 5])};
    if (column_number % 3 == 1 && number % 499 != 0)
        return (rowmill_value){ROWMILL_INT64, .as.int64 = number % (number % 89 ? 100 : 1000000)};
    return (rowmill_value){ROWMILL_FLOAT64, .as.float64 = number % 1000 / 8.0};
}

static void render_and_free(rowmill_builder *builder, byte_buffer *rendered)
{
    struct ArrowSchema schema;
    struct ArrowArray batch;
    OK(rowmill_builder_finish(builder, &schema, &batch, NULL));
    render_schema(&schema, rendered);
    assert_true(buffer_print(rendered, "\n"));
    render_rows(&schema, &batch, rendered);
    schema.release(&schema);
    batch.release(&batch);
    rowmill_builder_free(builder);
}

/* The slots change now and then, may repeat, and may span several words of the written mask. */
static rowmill_builder *put_random_rows(const char *options, unsigned seed, bool puts_whole_rows)
{
    enum { MOST_COLUMNS = 70 };
    rowmill_builder *builder = builder_with(options);
    size_t count = seed % 2 == 0 ? 6 : MOST_COLUMNS;
    rowmill_slot slots[MOST_COLUMNS];
    size_t columns[MOST_COLUMNS];
    rowmill_value values[MOST_COLUMNS];
    for (int row = 0; row < 300; row++) {
        for (size_t i = 0; i < count; i++) {
            char name[24];
            if (row % 10 == 0)
                columns[i] = (size_t)rand_r(&seed) % (2 * count) == 0 ? i / 2 : i;
            (void)snprintf(name, sizeof name, "c%zu", columns[i]);
            OK(rowmill_builder_find_slot(builder, ROWMILL_ROW, text_of(name), &slots[i]));
            values[i] = random_value(columns[i], &seed);
        }
        OK(rowmill_builder_begin_row(builder));
        if (row % 7 == 0)
            OK(rowmill_builder_put_at(builder, slots[2], &values[2]));
        if (puts_whole_rows)
            OK(rowmill_builder_put_row(builder, slots, values, count));
        for (size_t i = 0; i < count && !puts_whole_rows; i++)
            OK(rowmill_builder_put_at(builder, slots[i], &values[i]));
        if (row % 11 == 0)
            rowmill_builder_abort_row(builder);
        else
            OK(rowmill_builder_end_row(builder, NULL));
        assert_true(builder_is_sound(builder));
    }
    return builder;
}

static void a_whole_row_is_put_as_its_values_would_be(void **state)
{
    (void)state;
    static const char *const PLANS[] = {"", "filter=c4 > 20", "drop+=c1\ntypes[c2]=float32"};
    for (unsigned seed = 0; seed < 12; seed++) {
        byte_buffer expected = {0};
        render_and_free(put_random_rows(PLANS[seed % 3], seed, false), &expected);
        check_and_free(put_random_rows(PLANS[seed % 3], seed, true), expected.data);
        buffer_free(&expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_columns_give_an_empty_batch),
        cmocka_unit_test(types_widen_without_loss),
        cmocka_unit_test(an_aborted_or_rejected_row_leaves_nothing),
        cmocka_unit_test(the_last_write_decides_the_filter),
        cmocka_unit_test(a_filter_waits_for_late_and_absent_columns),
        cmocka_unit_test(two_fields_of_one_name_share_a_column_and_warn),
        cmocka_unit_test(a_bad_value_fails_only_its_row),
        cmocka_unit_test(a_schema_is_frozen),
        cmocka_unit_test(named_columns_exist_and_are_ordered),
        cmocka_unit_test(structs_and_plain_values_do_not_mix),
        cmocka_unit_test(a_repeating_field_is_a_list),
        cmocka_unit_test(misuse_and_invalid_text_are_refused),
        cmocka_unit_test(too_many_columns_are_refused),
        cmocka_unit_test(finish_keeps_columns_and_reset_forgets_them),
        cmocka_unit_test(extend_unites_columns_and_widens),
        cmocka_unit_test(a_column_can_be_measured_and_taken_out),
        cmocka_unit_test(few_distinct_values_make_a_dictionary),
        cmocka_unit_test(a_slot_that_was_never_given_out_is_misuse),
        cmocka_unit_test(a_whole_row_is_put_as_its_values_would_be),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
