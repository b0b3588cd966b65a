/* A format written against the public adapter interface gets all that the built-in ones get. */
#include <stdio.h>
#include <stdlib.h>

#include "rowmill/adapter.h"
#include "support.h"

/* The first line names a column, or is "=" for the first file's. Then "[x]" starts a section, "("
 * and ")" enclose lines that are no records, "!" is malformed, and any other line is a record.
 * `split` knows none of this. */
typedef struct {
    char name[16];
} sections_format;

static rowmill_status open_sections(rowmill_opening *opening, void **format, rowmill_error *error)
{
    rowmill_text head = rowmill_opening_head(opening);
    size_t size = rowmill_text_find(head, TEXT("\n"));
    const char *renamed = rowmill_options_get(rowmill_opening_options(opening), "title");
    sections_format *made = calloc(1, sizeof *made);
    if (made == NULL || size >= sizeof made->name) {
        free(made);
        return rowmill_error_set(error, ROWMILL_PARSE_ERROR, "the first line is no name");
    }
    rowmill_text name = renamed != NULL ? text_of(renamed) : (rowmill_text){head.data, size};
    const sections_format *first = rowmill_opening_first_format(opening);
    if (first != NULL && text_equals(name, TEXT("=")))
        name = text_of(first->name);
    (void)snprintf(made->name, sizeof made->name, "%.*s", TEXT_ARGS(name));
    rowmill_opening_skip(opening, size + 1);
    *format = made;
    return ROWMILL_OK;
}

static rowmill_status parse_record(const sections_format *format, rowmill_sink *sink,
                                   rowmill_text line)
{
    const char *end = line.data + line.size;
    if (line.data[0] == '!')
        return rowmill_sink_reject(sink, line.data, line.data, end, "a bang");
    rowmill_status status =
        rowmill_builder_put_text(rowmill_sink_builder(sink), text_of(format->name), line);
    return status == ROWMILL_OK ? rowmill_sink_end_row(sink, end) : status;
}

static rowmill_status parse_sections(void *format, const rowmill_chunk *chunk, rowmill_sink *sink,
                                     size_t *consumed)
{
    bool is_enclosed = chunk->state.size > 0;
    rowmill_status status = ROWMILL_OK;
    rowmill_text line;
    for (size_t next = 0; status == ROWMILL_OK && rowmill_chunk_next_line(chunk, &next, &line);
         *consumed = next) {
        if (line.size == 0 || is_enclosed || line.data[0] == '(')
            is_enclosed = line.size == 0 ? is_enclosed : line.data[0] != ')';
        else if (text_equals(line, TEXT("[]")))
            rowmill_sink_drop_carried(sink, 0);
        else if (line.data[0] == '[')
            status = rowmill_sink_carry(sink, 0, TEXT("section"),
                                        (rowmill_text){line.data + 1, line.size - 2});
        else if (rowmill_sink_begin_row(sink, line.data))
            status = parse_record(format, sink, line);
        else
            break;
    }
    return status == ROWMILL_OK ? rowmill_sink_save_state(sink, is_enclosed ? TEXT("(") : TEXT(""))
                                : status;
}

static const char *const OPTIONS[] = {"title", NULL};
static const rowmill_adapter SECTIONS = {.version = ROWMILL_ADAPTER_VERSION,
                                         .name = "sections",
                                         .options = OPTIONS,
                                         .open = open_sections,
                                         .close = free,
                                         .split = rowmill_split_at_line,
                                         .parse = parse_sections};

static rowmill_options *sections_options(const char *lines)
{
    rowmill_options *options = options_from_lines(lines);
    assert_int_equal(rowmill_options_add_adapter(options, &SECTIONS, NULL), ROWMILL_OK);
    assert_int_equal(rowmill_options_set(options, "format", "sections"), ROWMILL_OK);
    return options;
}

static void check(const char *input, const char *lines, const char *expected)
{
    rowmill_options *options = sections_options(lines);
    rowmill_status status = ROWMILL_OK;
    char *shown = read_every_way_with(text_of(input), options, &status);
    assert_string_equal(shown, expected);
    free(shown);
    rowmill_options_free(options);
}

static void wrong_guesses_cost_no_row_and_teach_no_type(void **state)
{
    (void)state;
    check("n\n1\n(\ntext\n!\n[no]\n2.5\n)\n2\r\n3\r4", "", "n:int64\n1\n2\n3\n4\n");
}

static void carried_values_reach_their_rows_and_the_filter(void **state)
{
    (void)state;
    const char *input = "n\n1\n[a]\n2\n3\n[b]\n[c]\n4\n[]\n5\n";
    check(input, "", "n:int64 section:string\n1 null\n2 \"a\"\n3 \"a\"\n4 \"c\"\n5 null\n");
    check(input, "filter=section = 'a'\ncolumns+=n", "n:int64\n2\n3\n");
}

static void its_own_options_are_known_and_others_refused(void **state)
{
    (void)state;
    check("n\n1\n", "title=m\nfile_column=file", "m:int64 file:string\n1 \"in\"\n");
    check("n\n1\n", "delimiter=;",
          "error: delimiter is an option of the csv format, but the input is read as sections "
          "(leave it out, or set format)\n");
}

static void errors_get_their_place_and_follow_on_error(void **state)
{
    (void)state;
    check("a name that is too long\n", "", "error: in: the first line is no name\n");
    check("n\n1\n!\n2\n!\n", "", "error: in:3: a bang\n");
    check("n\n1\n!\n2\n!\n", "limit=1", "n:int64\n1\n");
    check("n\n1\n!\n2\n!\n", "on_error=skip",
          "n:int64\n1\n2\nwarning: skipped 2 records; the first is at in:3: a bang\n");
    check("n\n1\n!\n2\n!\n", "on_error=skip\nmax_errors=1",
          "error: in:5: a bang; that is more errors than max_errors allows\n");
}

static void invalid_bytes_and_long_records_are_the_engines_to_find(void **state)
{
    (void)state;
    const char *error = "error: in:3: the byte 0xE9 is not UTF-8 (set encoding to the file's, such "
                        "as \"windows-1252\")\n";
    check("n\n\xC3\xA9\ncaf\xE9\n", "", error);
    check("n\n(\n\xE9\n)\n1\n", "on_error=skip", error);
    check("n\n12345\n123456\n", "max_record_size=5",
          "error: in:3: a record is larger than 5 bytes (look for an unclosed quote, tag or "
          "comment here, or raise max_record_size)\n");
}

static void later_files_see_the_format_of_the_first(void **state)
{
    (void)state;
    const char *files[] = {"n\n1\n", "m\n2\n", "=\n3\n"};
    rowmill_source *source = rowmill_source_new();
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_int_equal(
            rowmill_source_add_bytes(source, "in", text_of(files[i]), NULL, NULL, NULL),
            ROWMILL_OK);
    rowmill_options *options = sections_options("");
    rowmill_scan *scan = NULL;
    struct ArrowArrayStream table;
    byte_buffer shown = {0};
    assert_int_equal(rowmill_scan_new(source, options, &scan, NULL), ROWMILL_OK);
    assert_int_equal(rowmill_scan_read(scan, &table, NULL), ROWMILL_OK);
    assert_int_equal(render_stream(&table, &shown, NULL), ROWMILL_OK);
    assert_true(
        text_equals(buffer_text(&shown), TEXT("n:int64 m:int64\n1 null\nnull 2\n3 null\n")));
    buffer_free(&shown);
    rowmill_scan_free(scan);
    rowmill_options_free(options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_guesses_cost_no_row_and_teach_no_type),
        cmocka_unit_test(carried_values_reach_their_rows_and_the_filter),
        cmocka_unit_test(its_own_options_are_known_and_others_refused),
        cmocka_unit_test(errors_get_their_place_and_follow_on_error),
        cmocka_unit_test(invalid_bytes_and_long_records_are_the_engines_to_find),
        cmocka_unit_test(later_files_see_the_format_of_the_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
