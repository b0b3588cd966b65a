/* The Crystal Reports adapter. This file reads its options, and walks through the groups of the
 * main report to find the rows.
 *
 *     CrystalReport
 *       Group
 *         GroupHeader      its fields are carried onto every row of the group
 *         Details          a row
 *         Group            a row too, if it holds no details and no groups
 *         GroupFooter      counted as left out, unless `rows` selects it
 *
 * tree.c reads each area into a tree, and put.c turns that tree into fields. The parse loop and its
 * fast path are those of formats/xml/reader/. */
#include <stdlib.h>

#include "base/error.h"
#include "formats/crystal/detect.h"
#include "formats/crystal/format.h"
#include "formats/crystal/left_out.h"
#include "formats/crystal/mark.h"
#include "formats/crystal/parser.h"
#include "formats/crystal/parts.h"
#include "formats/crystal/put.h"
#include "formats/crystal/split.h"
#include "formats/crystal/tables.h"
#include "formats/crystal/tree.h"
#include "formats/formats.h"
#include "formats/xml/reader/reader.h"
#include "formats/xml/tokenizer/characters.h"
#include "formats/xml/tokenizer/document.h"
#include "formats/xml/tokenizer/markup.h"
#include "formats/xml/tokenizer/names.h"
#include "formats/xml/tokenizer/state.h"
#include "formats/xml/tokenizer/tokenizer.h"
#include "plan/options.h"

enum { SCORE_OF_REPORT = 90 };

static int recognize(rowmill_text head)
{
    const char *end = head.data + head.size;
    rowmill_text root;
    if (!xml_is_likely(head) || xml_find_start_tag(head.data, end, &root) == end)
        return 0;
    const bool is_report = path_name_matches(TREE_XML, TEXT("CrystalReport"), root) ||
                           path_name_matches(TREE_XML, TEXT("FormattedReport"), root);
    return is_report ? SCORE_OF_REPORT : 0;
}

static void close_format(void *opaque_format)
{
    crystal_format *format = opaque_format;
    xml_document_close(&format->document);
    row_path_free(format->rows);
    row_tables_free(&format->tables);
    arena_free(&format->texts);
    free(format);
}

static rowmill_status read_options(crystal_format *format, const rowmill_options *options,
                                   rowmill_error *error)
{
    static const char *const FIELD_NAMES[] = {"source", "object", NULL};
    static const char *const VALUES[] = {"raw", "formatted", NULL};
    int field_names = 0, values = 0;
    rowmill_status status =
        options_get_choice(options, "field_names", FIELD_NAMES, &field_names, error);
    if (status != ROWMILL_OK)
        return status;
    status = options_get_choice(options, "values", VALUES, &values, error);
    if (status != ROWMILL_OK)
        return status;
    format->names_by_object = field_names == 1;
    format->takes_formatted = values == 1;
    const char *rows = rowmill_options_get(options, "rows");
    if (rows == NULL)
        return ROWMILL_OK;
    status = row_path_compile("rows", text_of(rows), TREE_XML, &format->rows, error);
    if (status == ROWMILL_OK && row_path_has_child_tests(format->rows))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "rows: in a report, a test can look only at attributes, as in "
                                 "[@Level='2'] (to select by a field, use filter)");
    return status;
}

static rowmill_status open_format(rowmill_opening *opening, void **opaque_format,
                                  rowmill_error *error)
{
    crystal_format *format = calloc(1, sizeof *format);
    if (format == NULL)
        return error_out_of_memory(error);
    rowmill_status status = read_options(format, opening->options, error);
    if (status != ROWMILL_OK)
        goto cleanup;
    status = xml_document_open(opening, &format->document, error);
    if (status != ROWMILL_OK)
        goto cleanup;
    status = crystal_detect(format, opening, error);
    if (status != ROWMILL_OK)
        goto cleanup;
    status =
        row_tables_init(&format->tables, opening, TREE_XML, format->rows, ROWS_IN_DOCUMENT, error);
    if (status != ROWMILL_OK)
        goto cleanup;
    opening->left_out_cure =
        opening->reads_tables
            ? "without rows, the tables keep all values"
            : "tables keeps all values; rows selects an area of the main report by such a path";
    *opaque_format = format;
    return ROWMILL_OK;

cleanup:
    close_format(format);
    return status;
}

static rowmill_status explain_no_records(const void *opaque_format, rowmill_error *error)
{
    const crystal_format *format = opaque_format;
    if (!format->is_report)
        return rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                                 "this is no Crystal Reports export: it has no CrystalReport or "
                                 "FormattedReport element (try format \"xml\")");
    if (format->rows == NULL)
        return ROWMILL_OK;
    return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                             "rows \"%s\" matches no area of the main report; candidates: Details, "
                             "Group, GroupHeader, GroupFooter, ReportHeader, ReportFooter, "
                             "PageHeader, PageFooter (format \"xml\" selects any element)",
                             row_path_source(format->rows));
}

static bool may_be_row(const xml_reader *reader, rowmill_text name)
{
    const row_path *rows = ((const crystal_parser *)reader)->format->rows;
    const xml_tokenizer *tokenizer = &reader->tokenizer;
    return path_name_matches(TREE_XML, TEXT("Details"), name) ||
           path_name_matches(TREE_XML, TEXT("FormattedAreaPair"), name) ||
           (rows != NULL &&
            row_path_may_end_at(rows, crystal_row_state_at(rows, tokenizer, tokenizer->open.count),
                                name));
}

static rowmill_status new_parser(const void *opaque_format, rowmill_sink *sink,
                                 void **opaque_parser)
{
    static const xml_row_handler HANDLER = {crystal_put_row, may_be_row, crystal_leave_out_text,
                                            .checks_repeated_fields = true};
    static const xml_row_handler TABLES_HANDLER = {
        crystal_put_record, may_be_row, crystal_leave_out_text, .checks_repeated_fields = true};
    const crystal_format *format = opaque_format;
    crystal_parser *parser = calloc(1, sizeof *parser);
    if (parser == NULL)
        return ROWMILL_OUT_OF_MEMORY;
    xml_reader_init(&parser->reader, &format->document,
                    format->tables.starts_at_root ? &TABLES_HANDLER : &HANDLER, sink);
    parser->reader.rows_nest = true;
    parser->reader.has_tag =
        format->rows != NULL && !format->tables.is_on && row_path_has_many_names(format->rows);
    parser->format = format;
    *opaque_parser = parser;
    return ROWMILL_OK;
}

static void free_parser(void *opaque_parser)
{
    crystal_parser *parser = opaque_parser;
    xml_reader_free(&parser->reader);
    free(parser->nodes.items);
    free(parser->cells.items);
    name_table_free(&parser->cell_names);
    buffer_free(&parser->name);
    buffer_free(&parser->noted_values);
    buffer_free(&parser->unused_headers);
    buffer_free(&parser->carried_lists);
    buffer_free(&parser->state);
    free(parser);
}

static void take_row(crystal_parser *parser, bool and_siblings)
{
    xml_reader *reader = &parser->reader;
    parser->unused_headers.size = 0;
    if (parser->carried_lists.size > 0)
        xml_innermost(&reader->tokenizer)->mark |= MARK_GETS_LISTS;
    if (reader->has_tag)
        reader->tag = text_of(crystal_part_name(innermost_part(&reader->tokenizer)));
    xml_reader_take_row(reader, and_siblings);
}

/* Reads an element that is not a row. A group header is added to parser->nodes, and anything else
 * is skipped. */
static xml_token read_non_row(xml_reader *reader)
{
    crystal_parser *parser = (crystal_parser *)reader;
    const report_part part = innermost_part(&reader->tokenizer);
    return part == PART_GROUP_HEADER ? crystal_read_tree(parser, part)
                                     : crystal_skip_element(parser, parser->format->rows != NULL);
}

static void take_non_row(crystal_parser *parser)
{
    xml_reader *reader = &parser->reader;
    parser->nodes.count = parser->noted_values.size = 0;
    if (!xml_reader_take_non_row(reader, read_non_row))
        return;
    crystal_count_noted_values(parser);
    xml_reader_check(reader, crystal_carry_headers(parser, reader->tokenizer.open.count));
}

/* Rewinds to a start tag, and reads and marks it again. Returns false if the parse has stopped. */
static bool reenter(crystal_parser *parser, xml_checkpoint checkpoint)
{
    xml_token token;
    xml_rewind(&parser->reader.tokenizer, checkpoint);
    if (!xml_reader_next(&parser->reader, &token))
        return false;
    crystal_mark(parser->format, &parser->reader.tokenizer);
    return true;
}

/* A group header that `rows` selects is read twice: once as a row, and once to carry it onto the
 * rows after it. Only the first reading counts what it leaves out. */
static void take_header_as_row(crystal_parser *parser)
{
    xml_reader *reader = &parser->reader;
    const xml_checkpoint start = xml_before_tag(&reader->tokenizer);
    take_row(parser, false);
    const xml_checkpoint end = xml_here(&reader->tokenizer);
    if (reader->has_stopped || end.at == start.at || !reenter(parser, start))
        return;
    parser->nodes.count = 0;
    if (read_non_row(reader) == XML_END)
        xml_reader_check(reader, crystal_carry_headers(parser, start.depth));
    parser->unused_headers.size = 0;
    xml_rewind(&reader->tokenizer, end);
}

/* Reads a group's areas. Returns XML_START at the group's first details or inner group, and XML_END
 * if it has neither. After a fault it rewinds to before the faulty area, so that the parse loop
 * meets the fault again and handles it. */
static xml_token read_to_first_child(crystal_parser *parser)
{
    xml_tokenizer *tokenizer = &parser->reader.tokenizer;
    for (;;) {
        const xml_checkpoint checkpoint = xml_here(tokenizer);
        const size_t whole_nodes = parser->nodes.count;
        const size_t whole_notes = parser->noted_values.size;
        xml_token token = crystal_next_child(parser);
        if (token == XML_START) {
            crystal_mark(parser->format, tokenizer);
            const report_part part = innermost_part(tokenizer);
            if (part == PART_DETAILS || part_holds_areas(part))
                return XML_START;
            if ((token = read_non_row(&parser->reader)) == XML_END)
                continue;
        }
        if (token == XML_FAULT) {
            xml_rewind(tokenizer, checkpoint);
            parser->nodes.count = whole_nodes;
            parser->noted_values.size = whole_notes;
        }
        return token;
    }
}

/* Makes a row of a group that holds no details and no groups, and carries the headers of any other.
 * Returns true if the latest token is now the start tag of its first details or inner group. */
static bool enter_group(crystal_parser *parser)
{
    xml_reader *reader = &parser->reader;
    const xml_checkpoint start = xml_before_tag(&reader->tokenizer);
    parser->nodes.count = parser->noted_values.size = 0;
    const xml_token token = read_to_first_child(parser);
    if (token == XML_CUT) {
        xml_rewind(&reader->tokenizer, start);
        reader->has_stopped = true;
    } else if (token == XML_END) {
        if (reenter(parser, start))
            take_row(parser, false);
    } else if (reader->tokenizer.error.status == ROWMILL_OUT_OF_MEMORY && token == XML_FAULT) {
        xml_reader_check(reader, ROWMILL_OUT_OF_MEMORY);
    } else {
        crystal_count_noted_values(parser);
        xml_reader_check(reader, crystal_carry_headers(parser, start.depth + 1));
    }
    return token == XML_START && !reader->has_stopped;
}

static void take_start_tag(crystal_parser *parser)
{
    xml_tokenizer *tokenizer = &parser->reader.tokenizer;
    bool is_row = crystal_mark(parser->format, tokenizer);
    while (parser->format->rows == NULL && innermost_part(tokenizer) == PART_GROUP) {
        if (!enter_group(parser))
            return;
        is_row = innermost_part(tokenizer) == PART_DETAILS;
    }
    const report_part part = innermost_part(tokenizer);
    if (is_row && part == PART_GROUP_HEADER)
        take_header_as_row(parser);
    else if (is_row)
        take_row(parser, true);
    else if (!part_holds_areas(part) && !crystal_is_wrapper(tokenizer))
        take_non_row(parser);
}

static void take_end_tag(crystal_parser *parser)
{
    xml_reader *reader = &parser->reader;
    const size_t depth = reader->tokenizer.open.count + 1;
    if (!xml_is_blank(reader->tokenizer.text.value))
        crystal_leave_out_text(reader, depth);
    if (!crystal_count_unused_headers(parser))
        xml_reader_check(reader, ROWMILL_OUT_OF_MEMORY);
    crystal_drop_headers(parser, depth);
}

static bool load_state(crystal_parser *parser, rowmill_text state)
{
    const rowmill_text headers = state_take_text(&state);
    parser->unused_headers.size = parser->carried_lists.size = 0;
    return buffer_append(&parser->unused_headers, headers.data, headers.size) &&
           buffer_append(&parser->carried_lists, state.data, state.size);
}

static bool save_state(crystal_parser *parser)
{
    const rowmill_text headers = buffer_text(&parser->unused_headers);
    const rowmill_text lists = buffer_text(&parser->carried_lists);
    parser->state.size = 0;
    return headers.size + lists.size == 0 ||
           (state_put_text(&parser->state, headers) &&
            buffer_append(&parser->state, lists.data, lists.size));
}

static rowmill_status parse(void *opaque_parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                            size_t *consumed)
{
    (void)sink;
    crystal_parser *parser = opaque_parser;
    xml_reader *reader = &parser->reader;
    if (!load_state(parser, xml_reader_start(reader, chunk)))
        return ROWMILL_OUT_OF_MEMORY;
    const bool reads_all = parser->format->tables.starts_at_root;
    xml_token token;
    while (xml_reader_next(reader, &token)) {
        if (token == XML_START && reads_all)
            crystal_take_table_element(parser);
        else if (reads_all)
            crystal_leave_table_element(parser);
        else if (token == XML_START)
            take_start_tag(parser);
        else
            take_end_tag(parser);
    }
    return save_state(parser) ? xml_reader_finish(reader, buffer_text(&parser->state), consumed)
                              : ROWMILL_OUT_OF_MEMORY;
}

static const char *const EXTENSIONS[] = {"xml", NULL};
static const char *const OPTIONS[] = {"rows", "split_by", "field_names", "values", "dtd", NULL};

const rowmill_adapter CRYSTAL_ADAPTER = {
    .version = ROWMILL_ADAPTER_VERSION,
    .flags = ROWMILL_ADAPTER_CARRIES_VALUES, /* A group header may come anywhere. */
    .name = "crystal",
    .extensions = EXTENSIONS,
    .options = OPTIONS,
    .recognize = recognize,
    .open = open_format,
    .close = close_format,
    .split = crystal_split,
    .new_parser = new_parser,
    .free_parser = free_parser,
    .parse = parse,
    .explain_no_records = explain_no_records,
};
