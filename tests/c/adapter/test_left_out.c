/* Counting values outside the rows, through an adapter whose lines are rows unless they start with
 * '#'. The rest of such a line is the path of a value that is left out. */
#include <stdlib.h>

#include "rowmill/adapter.h"
#include "support.h"

static rowmill_status open_file(rowmill_opening *opening, void **format, rowmill_error *error)
{
    (void)format, (void)error;
    rowmill_opening_leave_out(opening, TEXT("title"), 2, true);
    return ROWMILL_OK;
}

static rowmill_status parse(void *parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                            size_t *consumed)
{
    (void)parser;
    rowmill_text line;
    size_t next = 0;
    for (; rowmill_chunk_next_line(chunk, &next, &line); *consumed = next) {
        if (line.data[0] == '#') {
            rowmill_sink_leave_out(sink, line.data, (rowmill_text){line.data + 1, line.size - 1},
                                   false);
            continue;
        }
        if (!rowmill_sink_begin_row(sink, line.data))
            return ROWMILL_OK;
        rowmill_status status =
            rowmill_builder_put_text(rowmill_sink_builder(sink), TEXT("a"), line);
        if (status != ROWMILL_OK ||
            (status = rowmill_sink_end_row(sink, chunk->data + next)) != ROWMILL_OK)
            return status;
    }
    /* A line that the chunk cuts short is not consumed, so this must not count. */
    if (*consumed < chunk->size)
        rowmill_sink_leave_out(sink, chunk->data + *consumed, TEXT("cut"), false);
    return ROWMILL_OK;
}

static const rowmill_adapter NOTES = {.version = ROWMILL_ADAPTER_VERSION,
                                      .name = "notes",
                                      .open = open_file,
                                      .split = rowmill_split_at_line,
                                      .parse = parse};

static rowmill_options *notes_options(const char *lines)
{
    rowmill_options *options = options_from_lines(lines);
    assert_int_equal(rowmill_options_add_adapter(options, &NOTES, NULL), ROWMILL_OK);
    assert_int_equal(rowmill_options_set(options, "format", "notes"), ROWMILL_OK);
    return options;
}

static void check_read(const char *input, const char *lines, const char *expected)
{
    rowmill_options *options = notes_options(lines);
    rowmill_status status;
    char *result = read_every_way_with(text_of(input), options, &status);
    assert_string_equal(result, expected);
    free(result);
    rowmill_options_free(options);
}

static void one_warning_names_the_largest_paths(void **state)
{
    (void)state;
    check_read("#x\n1\n#y\n#y\n2\n#z\n", "",
               "a:int64\n1\n2\n"
               "warning: left out 4 values outside the rows: 2 at y, 1 at x, 1 at z\n");
    check_read("1\n2\n", "", "a:int64\n1\n2\n");
}

static void nothing_is_counted_past_the_limit(void **state)
{
    (void)state;
    check_read("#x\n1\n#y\n2\n", "limit=1",
               "a:int64\n1\nwarning: left out at least 1 value outside the rows: 1 at x\n");
}

static void strict_makes_the_warning_an_error(void **state)
{
    (void)state;
    check_read("1\n#x\n", "strict=true", "error: left out 1 value outside the rows: 1 at x\n");
}

static void paths_past_the_first_thousand_are_counted_together(void **state)
{
    (void)state;
    enum { PATHS = 1200 };
    byte_buffer input = {0};
    for (int i = 0; i < 2 * PATHS; i++)
        assert_true(buffer_print(&input, "#p%d\n1\n", i < PATHS ? i : 2 * PATHS - 1 - i));
    rowmill_options *options = notes_options("");
    rowmill_status status;
    free(read_every_way_with(buffer_text(&input), options, &status));

    rowmill_scan *scan = scan_of(buffer_text(&input), options, NULL);
    int64_t rows = 0;
    for (int read = 0; read < 2; read++)
        assert_int_equal(rowmill_scan_count(scan, &rows, NULL), ROWMILL_OK);
    const char *path = NULL;
    int64_t count = 0;
    assert_true(rowmill_scan_left_out(scan, 999, &path, &count));
    assert_string_equal(path, "p998");
    assert_int_equal(count, 2);
    assert_true(rowmill_scan_left_out(scan, 1000, &path, &count));
    assert_string_equal(path, "...");
    assert_int_equal(count, 2 * (PATHS - 999));
    assert_false(rowmill_scan_left_out(scan, 1001, &path, &count));
    rowmill_scan_free(scan);
    rowmill_options_free(options);
    buffer_free(&input);
}

static void an_input_without_rows_warns_unless_it_is_blank(void **state)
{
    (void)state;
    static const char *const inputs[] = {"a,b\n", "[]"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        check_warning(inputs[i], "", "in is not blank, but has no rows");
    char *result = read_every_way(TEXT(" \n"), "format=csv");
    assert_null(strstr(result, "warning: "));
    free(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_warning_names_the_largest_paths),
        cmocka_unit_test(nothing_is_counted_past_the_limit),
        cmocka_unit_test(strict_makes_the_warning_an_error),
        cmocka_unit_test(paths_past_the_first_thousand_are_counted_together),
        cmocka_unit_test(an_input_without_rows_warns_unless_it_is_blank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
