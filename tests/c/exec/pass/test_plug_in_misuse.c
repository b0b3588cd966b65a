/* A record may give several rows, and a mistake that would lose or repeat rows is refused. */
#include <stdlib.h>

#include "rowmill/adapter.h"
#include "support.h"

/* Each character of a line gives a row. The first character may also ask for a mistake. */
static rowmill_status put_rows(rowmill_sink *sink, rowmill_text line, bool *must_stop)
{
    rowmill_builder *builder = rowmill_sink_builder(sink);
    const char mistake = line.data[0];
    for (size_t i = 0; i < line.size; i++) {
        *must_stop = !rowmill_sink_begin_row(sink, line.data + (mistake == 'P' ? i : 0));
        if (*must_stop)
            return ROWMILL_OK;
        rowmill_status status =
            rowmill_builder_put_text(builder, TEXT("c"), (rowmill_text){line.data + i, 1});
        if (mistake == 'O')
            return status;
        if (mistake == 'I')
            status = rowmill_sink_reject(sink, line.data, line.data, line.data + 1, "bad");
        else if (status == ROWMILL_OK)
            status = rowmill_sink_end_row(sink, line.data + line.size);
        if (status != ROWMILL_OK && mistake != 'I')
            return status;
    }
    return ROWMILL_OK;
}

static rowmill_status parse_characters(void *format, const rowmill_chunk *chunk, rowmill_sink *sink,
                                       size_t *consumed)
{
    (void)format;
    rowmill_text line;
    for (size_t next = 0; rowmill_chunk_next_line(chunk, &next, &line); *consumed = next) {
        bool must_stop = false;
        rowmill_status status = put_rows(sink, line, &must_stop);
        if (status != ROWMILL_OK || (must_stop && line.data[0] != 'R'))
            return status;
    }
    return ROWMILL_OK;
}

static const rowmill_adapter CHARACTERS = {.version = ROWMILL_ADAPTER_VERSION,
                                           .name = "characters",
                                           .split = rowmill_split_at_line,
                                           .parse = parse_characters};

static rowmill_options *options_with(const rowmill_adapter *adapter, const char *lines)
{
    rowmill_options *options = options_from_lines(lines);
    assert_int_equal(rowmill_options_add_adapter(options, adapter, NULL), ROWMILL_OK);
    assert_int_equal(rowmill_options_set(options, "format", adapter->name), ROWMILL_OK);
    return options;
}

static void check(const rowmill_adapter *adapter, const char *input, const char *lines,
                  const char *expected)
{
    rowmill_options *options = options_with(adapter, lines);
    rowmill_status status = ROWMILL_OK;
    char *shown = read_every_way_with(text_of(input), options, &status);
    assert_string_equal(shown, expected);
    free(shown);
    rowmill_options_free(options);
}

static void check_misuse(const char *input, const char *words)
{
    rowmill_options *options = options_with(&CHARACTERS, "chunk_size=2\nthreads=1");
    rowmill_source *source = rowmill_source_new();
    assert_int_equal(rowmill_source_add_bytes(source, "in", text_of(input), NULL, NULL, NULL),
                     ROWMILL_OK);
    rowmill_scan *scan = NULL;
    rowmill_error error;
    struct ArrowArrayStream table;
    assert_int_equal(rowmill_scan_new(source, options, &scan, NULL), ROWMILL_OK);
    assert_int_equal(rowmill_scan_read(scan, &table, &error), ROWMILL_MISUSE);
    assert_non_null(strstr(error.message, words));
    rowmill_scan_free(scan);
    rowmill_options_free(options);
}

static void the_rows_of_one_record_stay_together(void **state)
{
    (void)state;
    check(&CHARACTERS, "123\n45\n6", "", "c:int64\n1\n2\n3\n4\n5\n6\n");
    check(&CHARACTERS, "123\n45\n6", "limit=4", "c:int64\n1\n2\n3\n4\n");
}

static void mistakes_are_named(void **state)
{
    (void)state;
    check_misuse("Pabcdefgh\nx\n", "would be repeated");
    check_misuse("a\nO\nb\n", "left open");
    check_misuse("a\nO\n", "left open");
    check_misuse("R\nR\nR\nR\n", "was refused");
    check_misuse("a\nI\nb\n", "after the sink had failed");
}

static void the_struct_of_version_1_is_not_read_past_its_end(void **state)
{
    (void)state;
    rowmill_adapter old = CHARACTERS;
    old.version = 1;
    memset((void *)&old.typed_options, 0xFF, sizeof(void *));
    check(&old, "12\n", "", "c:int64\n1\n2\n");
}

/* The row says whether its rest was wanted after "a" was put. */
static rowmill_status parse_asking(void *format, const rowmill_chunk *chunk, rowmill_sink *sink,
                                   size_t *consumed)
{
    (void)format;
    rowmill_builder *builder = rowmill_sink_builder(sink);
    rowmill_text line;
    for (size_t next = 0;
         rowmill_chunk_next_line(chunk, &next, &line) && rowmill_sink_begin_row(sink, line.data);
         *consumed = next) {
        rowmill_status status = rowmill_builder_put_text(builder, TEXT("a"), line);
        if (status == ROWMILL_OK && !rowmill_sink_wants_rest(sink))
            rowmill_sink_warn(sink, "no rest");
        else if (status == ROWMILL_OK)
            status = rowmill_builder_put_text(builder, TEXT("b"), line);
        if (status != ROWMILL_OK || (status = rowmill_sink_end_row(sink, line.data)) != ROWMILL_OK)
            return status;
    }
    return ROWMILL_OK;
}

static void the_sink_says_when_the_rest_is_not_wanted(void **state)
{
    (void)state;
    const rowmill_adapter asking = {
        .version = ROWMILL_ADAPTER_VERSION, .name = "asking", .parse = parse_asking};
    check(&asking, "1\n", "", "a:int64 b:int64\n1 1\n");
    check(&asking, "1\n", "columns+=b", "b:int64\n1\n");
    check(&asking, "1\n", "columns+=a\nfilter=b = 1", "a:int64\n1\n");
    check(&asking, "1\n", "columns+=a", "a:int64\n1\nwarning: no rest; first at in:1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rows_of_one_record_stay_together),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(the_struct_of_version_1_is_not_read_past_its_end),
        cmocka_unit_test(the_sink_says_when_the_rest_is_not_wanted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
