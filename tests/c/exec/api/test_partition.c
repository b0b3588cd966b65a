/* Partitions and surveys, through the public interface. */
#include <string.h>

#include "support.h"

static rowmill_scan *scan_with(const char *input, const char *lines, const char *partition,
                               const rowmill_options *surveys)
{
    rowmill_options *options = options_from_lines(lines);
    if (partition != NULL)
        assert_int_equal(rowmill_options_set(options, "partition", partition), ROWMILL_OK);
    const char *survey = NULL;
    for (size_t i = 0; rowmill_options_get_at(surveys, "survey", i, NULL, &survey); i++)
        assert_int_equal(rowmill_options_add(options, "survey", survey), ROWMILL_OK);
    rowmill_scan *scan = scan_of(text_of(input), options, NULL);
    rowmill_options_free(options);
    assert_non_null(scan);
    return scan;
}

/* Frees the scan. */
static rowmill_status add_survey(rowmill_scan *scan, rowmill_options *surveys, rowmill_error *error)
{
    rowmill_options *survey = NULL;
    rowmill_status status = rowmill_scan_survey(scan, &survey, error);
    if (status == ROWMILL_OK)
        status = rowmill_options_add(surveys, "survey", rowmill_options_get(survey, "survey"));
    rowmill_options_free(survey);
    rowmill_scan_free(scan);
    return status;
}

/* Adds the scan's rows to `table`, whose schema they must have, and frees the scan. */
static void add_rows(rowmill_scan *scan, byte_buffer *table)
{
    struct ArrowArrayStream stream;
    byte_buffer own = {0};
    rowmill_error error;
    assert_int_equal(rowmill_scan_read(scan, &stream, &error), ROWMILL_OK);
    assert_int_equal(render_stream(&stream, &own, &error), ROWMILL_OK);
    const char *line_end = memchr(own.data, '\n', own.size);
    assert_non_null(line_end);
    size_t schema_size = table->size == 0 ? 0 : (size_t)(line_end - own.data) + 1;
    assert_true(table->size >= schema_size);
    if (schema_size > 0)
        assert_memory_equal(own.data, table->data, schema_size);
    assert_true(buffer_append(table, own.data + schema_size, own.size - schema_size));
    buffer_free(&own);
    rowmill_scan_free(scan);
}

/* Cuts, surveys, unites and reads, each step with scans of its own. Unless a survey fails, the
 * pieces together must equal the whole. */
static rowmill_status read_apart(const char *input, const char *lines, int64_t count, bool exact,
                                 rowmill_error *error)
{
    rowmill_scan *whole = scan_with(input, lines, NULL, NULL);
    rowmill_options *pieces = NULL;
    assert_int_equal(rowmill_scan_partition(whole, count, exact, &pieces, error), ROWMILL_OK);
    byte_buffer expected = {0};
    add_rows(whole, &expected);

    rowmill_options *surveys = rowmill_options_new();
    rowmill_options *united = rowmill_options_new();
    rowmill_status status = ROWMILL_OK;
    const char *piece = NULL;
    for (size_t i = 0;
         status == ROWMILL_OK && rowmill_options_get_at(pieces, "partition", i, NULL, &piece); i++)
        status = add_survey(scan_with(input, lines, piece, NULL), surveys, error);
    if (status == ROWMILL_OK)
        status = add_survey(scan_with(input, lines, NULL, surveys), united, error);

    byte_buffer table = {0};
    for (size_t i = 0;
         status == ROWMILL_OK && rowmill_options_get_at(pieces, "partition", i, NULL, &piece); i++)
        add_rows(scan_with(input, lines, piece, united), &table);
    if (status == ROWMILL_OK)
        assert_true(text_equals(buffer_text(&table), buffer_text(&expected)));
    buffer_free(&table);
    buffer_free(&expected);
    rowmill_options_free(united);
    rowmill_options_free(surveys);
    rowmill_options_free(pieces);
    return status;
}

/* Returns how many of the ways to cut it were guessed wrongly. */
static int check_every_count(const char *input, const char *lines)
{
    int wrong_guesses = 0;
    for (int64_t count = 1; count <= (int64_t)strlen(input); count += 1 + count / 4) {
        rowmill_error error;
        assert_int_equal(read_apart(input, lines, count, true, &error), ROWMILL_OK);
        if (read_apart(input, lines, count, false, &error) != ROWMILL_OK) {
            assert_non_null(strstr(error.message, "lost or doubled"));
            wrong_guesses++;
        }
    }
    return wrong_guesses;
}

static void pieces_together_equal_the_whole(void **state)
{
    (void)state;
    assert_int_equal(check_every_count("a,b\n1,x\n\n2,y\n3.5,\n4,z", "format=csv"), 0);
    assert_int_equal(
        check_every_count("{\"a\":1}\n{\"b\":[2]}\n{\"a\":\"x\",\"c\":{\"d\":1}}\n", "format=json"),
        0);
    assert_int_equal(
        check_every_count("<t><r a='1'/><r><a>2</a></r><r><b>x</b><b>y</b></r></t>", "rows=r"), 0);
}

static void context_is_carried_into_each_piece(void **state)
{
    (void)state;
    assert_int_equal(check_every_count("<t><g k='1'><r a='1'/><r a='2'/></g><g><r a='3'/></g>"
                                       "<g k='3'><r a='4'/><r a='5'/></g></t>",
                                       "rows=r\ncontext[k]=../@k"),
                     0);
}

static void a_wrong_guess_is_never_silent(void **state)
{
    (void)state;
    assert_true(check_every_count("<t><r>1</r><r><![CDATA[<r>2</r><r>3</r>]]></r><r>4</r></t>",
                                  "rows=r") > 0);
}

static void tokens_of_other_input_are_refused(void **state)
{
    (void)state;
    rowmill_error error;
    rowmill_options *surveys = rowmill_options_new();
    assert_int_equal(add_survey(scan_with("a\n1\n", "format=csv", NULL, NULL), surveys, &error),
                     ROWMILL_OK);
    rowmill_scan *scans[] = {scan_with("a\n1\n2\n", "format=csv", NULL, surveys),
                             scan_with("a\n1\n", "format=csv", "00ff", NULL)};
    for (size_t i = 0; i < 2 * COUNT_OF(scans); i++) {
        int64_t rows = 0;
        assert_int_equal(rowmill_scan_count(scans[i / 2], &rows, &error), ROWMILL_PLAN_ERROR);
        assert_non_null(strstr(error.message, "not made from these files"));
    }
    for (size_t i = 0; i < COUNT_OF(scans); i++)
        rowmill_scan_free(scans[i]);
    rowmill_options_free(surveys);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_together_equal_the_whole),
        cmocka_unit_test(context_is_carried_into_each_piece),
        cmocka_unit_test(a_wrong_guess_is_never_silent),
        cmocka_unit_test(tokens_of_other_input_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
