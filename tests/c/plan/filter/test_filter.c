#include "plan/plan.h"
#include "support.h"

/* This text stands for a cell whose value has not arrived yet. */
static const char PENDING[] = "";

typedef struct {
    verdict given;
    int64_t unreadable;
    rowmill_status failure;
} decision;

/* The texts go to the columns in the order in which the filter first names them. NULL is a null
 * value. */
static decision decide(const char *lines, const char *first, const char *second)
{
    rowmill_options *options = options_from_lines(lines);
    table_plan *plan = NULL;
    rowmill_error error;
    if (plan_new(options, &plan, &error) != ROWMILL_OK)
        fail_msg("%s", error.message);
    arena memory = {0};
    filter_cell cells[2] = {{.state = CELL_NULL}, {.state = CELL_NULL}};
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        const char *text = i == 0 ? first : second;
        if (text == PENDING)
            cells[i].state = CELL_PENDING;
        else if (text != NULL)
            cells[i] = (filter_cell){
                CELL_VALUE, TEXT_PLAIN,
                .value = {ROWMILL_TEXT, .as.text = arena_copy(&memory, text_of(text))}};
    }
    filter_evaluator *run = filter_evaluator_new(plan->filter, true);
    decision made = {.given = filter_decide(run, cells, first != PENDING && second != PENDING)};
    made.unreadable = filter_unreadable(run);
    made.failure = filter_failure(run, NULL);
    filter_evaluator_free(run);
    arena_free(&memory);
    plan_free(plan);
    rowmill_options_free(options);
    return made;
}

static void check_verdict(const char *lines, const char *first, const char *second,
                          verdict expected)
{
    if (decide(lines, first, second).given != expected)
        fail_msg("%s gives the wrong verdict", lines);
}

#define PASSES(expression, a, b) check_verdict("filter=" expression, a, b, VERDICT_PASS)
#define FAILS(expression, a, b) check_verdict("filter=" expression, a, b, VERDICT_FAIL)
#define WAITS(expression, a, b) check_verdict("filter=" expression, a, b, VERDICT_UNDECIDED)

static void the_declared_type_decides_and_else_the_literals(void **state)
{
    (void)state;
    PASSES("n > 9", "100", NULL);
    PASSES("9 < n", " 1,000.5 ", NULL);
    FAILS("n > '9'", "100", NULL);
    PASSES("n > '9'\ntypes[n]=int32", "100", NULL);
    FAILS("n > 9\ntypes[n]=string", "100", NULL);
    PASSES("n = 0.1\ntypes[n]=float32", "0.1", NULL);
    PASSES("d = DATE '2024-12-31'", "31.12.2024", NULL);
    PASSES("t = TIMESTAMP '2024-01-01 09:00:00'", "2024-01-01T10:00:00+01:00", NULL);
    PASSES("t < '10:00'\ntypes[t]=time", "9:30", NULL);
    PASSES("flag AND NOT other", "TRUE", "false");
    PASSES("n = 12.5\ndecimal_comma=true", "12,5", NULL);
}

static void two_columns_are_numbers_or_times_or_text(void **state)
{
    (void)state;
    PASSES("a > b", "100", "9.5");
    PASSES("a > b", "01.01.2025", "2024-12-31");
    PASSES("a < b", "100", "9x");
    FAILS("a = b", "00420", "420");
}

static void long_numbers_compare_exactly(void **state)
{
    (void)state;
    FAILS("n = 9007199254740993", "9007199254740992", NULL);
    FAILS("n = 9007199254740993", "9007199254740992.0", NULL);
    PASSES("n > 9007199254740992.5", "9007199254740993", NULL);
    PASSES("n > 0.1", "0.10000000000000000000001", NULL);
    PASSES("n < 0.10000000000000000000001", "0.1", NULL);
    PASSES("n + 1 = 1234567890123456789012346", "1234567890123456789012345", NULL);
    PASSES("n * n > 1e70", "99999999999999999999999999999999999999", NULL);
    PASSES("n IN (1,2,3,4,5,6,7,8,9007199254740993)", "9007199254740993", NULL);
    FAILS("n IN (1,2,3,4,5,6,7,8,9007199254740993)", "9007199254740992", NULL);
}

static void nulls_follow_sql(void **state)
{
    (void)state;
    FAILS("NOT a = 1", NULL, NULL);
    FAILS("a NOT IN (2, NULL)", "1", NULL);
    PASSES("a = 1 OR b = 1", NULL, "1");
    PASSES("NOT (a = 1 AND b = 1)", NULL, "2");
    PASSES("a NOT BETWEEN b AND 0", "1", NULL);
    PASSES("a = 1 IS NULL AND b IS NOT TRUE", NULL, NULL);
}

static void an_early_verdict_is_one_that_nothing_can_change(void **state)
{
    (void)state;
    WAITS("a = 'x' AND b IN (1, 2)", "x", PENDING);
    FAILS("a = 'x' AND b IN (1, 2)", "y", PENDING);
    FAILS("a = 'x' AND b IN (1, 2)", NULL, PENDING);
    PASSES("a = 'x' OR b IS NULL", "x", PENDING);
    WAITS("a = 'x' OR b IS NULL", "y", PENDING);
    WAITS("NOT (a = 'x' AND b = 1)", NULL, PENDING);
}

static void an_unreadable_value_counts_once_if_the_verdict_depends_on_it(void **state)
{
    (void)state;
    assert_int_equal(decide("filter=a > 1 AND a < 5 AND b = 1", "n/a", "1").unreadable, 1);
    assert_int_equal(decide("filter=a > 1 AND b = 1", "n/a", "2").unreadable, 0);
    assert_int_equal(decide("filter=a > 1", " ", NULL).unreadable, 0);
    WAITS("a > 1 AND b = 1", "n/a", PENDING);
    PASSES("(a > 1) IS NULL", "n/a", NULL);
}

static void text_is_taken_as_characters(void **state)
{
    (void)state;
    PASSES("length(a) = 3 AND a LIKE '_t_' AND upper(a) = 'ÉTÉ' AND a ILIKE 'ÉT%'", "été", NULL);
    PASSES("a LIKE '%!%' ESCAPE '!' AND b NOT LIKE '%!%' ESCAPE '!'", "5%", "5");
    PASSES("a ILIKE 'bX%' ESCAPE 'X' AND b NOT ILIKE 'bX%' ESCAPE 'X'", "B%", "bxy");
    PASSES("replace(trim(a), '''', '') = 'its'", "  it's ", NULL);
    PASSES("\"a \"\"b\"\"\".c REGEXP '^.\\d$' -- a comment", "é1", NULL);
}

static void no_pattern_takes_exponential_time(void **state)
{
    (void)state;
    char text[4000] = {0};
    memset(text, 'a', sizeof text - 1);
    FAILS("a LIKE '%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%b'", text, NULL);
    text[60] = '!';
    assert_int_equal(decide("filter=a REGEXP '^(a|aa)+$'", text, NULL).failure,
                     ROWMILL_LIMIT_ERROR);
}

static void check_refusal(const char *lines, const char *part_of_message)
{
    rowmill_options *options = options_from_lines(lines);
    table_plan *plan = NULL;
    rowmill_error error;
    assert_int_equal(plan_new(options, &plan, &error), ROWMILL_PLAN_ERROR);
    if (strstr(error.message, part_of_message) == NULL)
        fail_msg("%s", error.message);
    rowmill_options_free(options);
}

static void an_error_gives_its_position(void **state)
{
    (void)state;
    check_refusal("filter=", "character 1, the end");
    check_refusal("filter=é > > 1", "character 5, near `> 1`");
    check_refusal("filter=a = 'x", "character 5, near `'x`: this quote is never closed");
    check_refusal("filter=(a = 1", "closing parenthesis");
    check_refusal("filter=unit price > 1", "double quotes");
    check_refusal("filter=1 < a < 9", "character 7");
    check_refusal("filter=a > 10k", "not a number");
    check_refusal("filter=a IN ()", "character 7");
    check_refusal("filter=abs(a) > 1", "the functions are");
    check_refusal("filter=lower(a, b) = 'x'", "write lower(text)");
    check_refusal("filter=a > DATE '2023-02-29'", "not a date");
    check_refusal("filter=a REGEXP '('", "character 10");
    check_refusal("filter=a LIKE 'x!' ESCAPE '!'", "ends in its escape");
    check_refusal("filter=a + 1", "expected a condition");
    check_refusal("filter=a = 'x'\ntypes[a]=date", "declared type of \"a\"");
}

static void nesting_is_bounded_and_length_is_not(void **state)
{
    (void)state;
    const char *pieces[] = {"(", "NOT ", "- ", "1+", "trim(", "a = 2 OR "};
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        byte_buffer lines = {0};
        assert_true(buffer_print(&lines, "filter="));
        for (int repeat = 0; repeat < 10000; repeat++)
            assert_true(buffer_print(&lines, "%s", pieces[i]));
        assert_true(buffer_print(&lines, "a = 1"));
        if (i + 1 < COUNT_OF(pieces))
            check_refusal(lines.data, "nested too deeply");
        else
            check_verdict(lines.data, "1", NULL, VERDICT_PASS);
        buffer_free(&lines);
    }
}

static void text_is_read_as_the_head_shows_it(void **state)
{
    (void)state;
    const char *input = "day;n\n31.12.2024;1.234,5\n01.02.2025;1.613\n";
    check_table(input, "filter=day > '2025-01-15' AND n = 1613\ncolumns+=day",
                "day:date\n2025-02-01");
    check_table("<d><r><n>1</n><s>x</s></r><r><n/><s/></r></d>",
                "filter=n IS NULL AND s IS NOT NULL", "n:int64 s:string\nnull \"\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_declared_type_decides_and_else_the_literals),
        cmocka_unit_test(two_columns_are_numbers_or_times_or_text),
        cmocka_unit_test(long_numbers_compare_exactly),
        cmocka_unit_test(nulls_follow_sql),
        cmocka_unit_test(an_early_verdict_is_one_that_nothing_can_change),
        cmocka_unit_test(an_unreadable_value_counts_once_if_the_verdict_depends_on_it),
        cmocka_unit_test(text_is_taken_as_characters),
        cmocka_unit_test(no_pattern_takes_exponential_time),
        cmocka_unit_test(an_error_gives_its_position),
        cmocka_unit_test(nesting_is_bounded_and_length_is_not),
        cmocka_unit_test(text_is_read_as_the_head_shows_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
