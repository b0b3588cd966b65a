/* The Crystal Reports adapter: its options, and the walk through the groups of the main report. */
#include <stdlib.h>

#include "base/error.h"
#include "formats/crystal/format.h"
#include "formats/formats.h"
#include "formats/xml/format.h"
#include "plan/options.h"

enum { SCORE_OF_REPORT = 90 };

#define MARK_STATE (((uint64_t)1 << ROW_PATH_MAX_STEPS) - 1)

/* Keeps what was learnt from other rows away from those that get a header's subreports. */
#define MARK_GETS_LISTS ((uint64_t)1 << 63)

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

static void close_format(void *opened)
{
    crystal_format *format = opened;
    xml_document_close(&format->document);
    row_path_free(format->rows);
    arena_free(&format->texts);
    free(format);
}

static rowmill_status read_options(crystal_format *format, const rowmill_options *options,
                                   rowmill_error *error)
{
    static const char *const FIELD_NAMES[] = {"source", "object", NULL};
    static const char *const VALUES[] = {"raw", "formatted", NULL};
    const char *rows = rowmill_options_get(options, "rows");
    int field_names = 0, values = 0;
    rowmill_status status =
        options_get_choice(options, "field_names", FIELD_NAMES, &field_names, error);
    if (status == ROWMILL_OK)
        status = options_get_choice(options, "values", VALUES, &values, error);
    if (status == ROWMILL_OK && rows != NULL)
        status = row_path_compile("rows", text_of(rows), TREE_XML, &format->rows, error);
    format->names_by_object = field_names == 1;
    format->takes_formatted = values == 1;
    return status;
}

static rowmill_status open_format(rowmill_opening *opening, void **opened, rowmill_error *error)
{
    crystal_format *format = calloc(1, sizeof *format);
    if (format == NULL)
        return error_out_of_memory(error);
    rowmill_status status = read_options(format, opening->options, error);
    if (status == ROWMILL_OK)
        status = xml_document_open(opening, &format->document, error);
    if (status == ROWMILL_OK)
        status = crystal_survey(format, opening, error);
    if (status == ROWMILL_OK)
        *opened = format;
    else
        close_format(format);
    return status;
}

static rowmill_status explain_no_records(const void *opened, rowmill_error *error)
{
    const crystal_format *format = opened;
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

/* The state of the element at `depth`, where 0 is the document. */
static row_state state_at(const row_path *rows, const xml_tokenizer *tokens, size_t depth)
{
    return depth > 0 ? tokens->open.items[depth - 1].mark & MARK_STATE : row_path_start(rows);
}

bool crystal_mark(const crystal_format *format, xml_tokenizer *tokens)
{
    const size_t depth = tokens->open.count - 1;
    const report_part part = crystal_part(
        tokens, depth > 0 ? part_of_mark(tokens->open.items[depth - 1].mark) : PART_OTHER);
    xml_element *element = xml_innermost(tokens);
    element->mark = (uint64_t)part << ROW_PATH_MAX_STEPS;
    if (format->rows == NULL)
        return part == PART_DETAILS;
    const attribute_lookup attributes = xml_attribute_lookup(tokens);
    const row_state parent = state_at(format->rows, tokens, depth);
    const row_state state =
        row_path_step(format->rows, parent, tokens->name.written, &attributes) |
        row_path_step(format->rows, parent, text_of(crystal_part_name(part)), &attributes);
    /* Rows with one mark are predicted alike, and whether a tag is a row rests on its parent. */
    const bool is_row = row_state_is_row(state) && part != PART_OTHER && part < PART_SECTION;
    element->mark |= (is_row ? parent : state) & MARK_STATE;
    return is_row;
}

static bool may_be_row(const xml_reader *reader, rowmill_text name)
{
    const row_path *rows = ((const crystal_parser *)reader)->format->rows;
    const xml_tokenizer *tokens = &reader->tokens;
    return path_name_matches(TREE_XML, TEXT("Details"), name) ||
           path_name_matches(TREE_XML, TEXT("FormattedAreaPair"), name) ||
           (rows != NULL &&
            row_path_may_end_at(rows, state_at(rows, tokens, tokens->open.count), name));
}

static rowmill_status new_parser(const void *opened, rowmill_sink *sink, void **made)
{
    static const xml_dialect DIALECT = {crystal_read_row, may_be_row, .minds_repeats = true};
    const crystal_format *format = opened;
    crystal_parser *parser = calloc(1, sizeof *parser);
    if (parser == NULL)
        return ROWMILL_OUT_OF_MEMORY;
    xml_reader_init(&parser->reader, &format->document, &DIALECT, sink);
    parser->reader.rows_nest = true;
    parser->reader.has_tag = format->rows != NULL && row_path_has_many_names(format->rows);
    parser->format = format;
    *made = parser;
    return ROWMILL_OK;
}

static void free_parser(void *made)
{
    crystal_parser *parser = made;
    xml_reader_free(&parser->reader);
    free(parser->nodes.items);
    free(parser->cells.items);
    name_table_free(&parser->cell_names);
    buffer_free(&parser->name);
    buffer_free(&parser->carried_lists);
    free(parser);
}

static void take_row(crystal_parser *parser, bool and_siblings)
{
    xml_reader *reader = &parser->reader;
    if (parser->carried_lists.size > 0)
        xml_innermost(&reader->tokens)->mark |= MARK_GETS_LISTS;
    if (reader->has_tag)
        reader->tag = text_of(crystal_part_name(innermost_part(&reader->tokens)));
    xml_reader_take_row(reader, and_siblings);
}

/* Adds a group header to `nodes`, and passes over any other area. */
static xml_token read_aside(xml_reader *reader)
{
    crystal_parser *parser = (crystal_parser *)reader;
    const report_part part = innermost_part(&reader->tokens);
    if (part == PART_DETAILS)
        return xml_skip_element(reader);
    return part == PART_GROUP_HEADER ? crystal_read_tree(parser, part)
                                     : crystal_pass_over(parser, part);
}

static void take_aside(crystal_parser *parser)
{
    xml_reader *reader = &parser->reader;
    parser->nodes.count = 0;
    if (xml_reader_take_aside(reader, read_aside))
        xml_reader_check(reader, crystal_carry_headers(parser, reader->tokens.open.count));
}

/* Returns to a start tag that has been read once. */
static bool reenter(crystal_parser *parser, xml_place place)
{
    xml_token token;
    xml_rewind(&parser->reader.tokens, place);
    if (!xml_reader_next(&parser->reader, &token))
        return false;
    crystal_mark(parser->format, &parser->reader.tokens);
    return true;
}

/* A header that `rows` selects is also carried onto the rows after it. */
static void take_header_as_row(crystal_parser *parser)
{
    xml_reader *reader = &parser->reader;
    const xml_place start = xml_before_tag(&reader->tokens);
    take_row(parser, false);
    const xml_place end = xml_here(&reader->tokens);
    if (reader->has_stopped || end.at == start.at || !reenter(parser, start))
        return;
    parser->nodes.count = 0;
    if (read_aside(reader) == XML_END)
        xml_reader_check(reader, crystal_carry_headers(parser, start.depth));
    xml_rewind(&reader->tokens, end);
}

/* Reads a group's areas up to its first details or group, where it returns XML_START, or to its
 * end. At a fault it goes back to where the walk between rows will meet that fault again. */
static xml_token read_to_first_child(crystal_parser *parser)
{
    xml_tokenizer *tokens = &parser->reader.tokens;
    for (;;) {
        const xml_place place = xml_here(tokens);
        const size_t whole_nodes = parser->nodes.count;
        xml_token token = xml_next(tokens);
        if (token == XML_START) {
            crystal_mark(parser->format, tokens);
            const report_part part = innermost_part(tokens);
            if (part == PART_DETAILS || part_holds_areas(part))
                return XML_START;
            if ((token = read_aside(&parser->reader)) == XML_END)
                continue;
        }
        if (token == XML_FAULT) {
            xml_rewind(tokens, place);
            parser->nodes.count = whole_nodes;
        }
        return token;
    }
}

/* A group is a row unless it holds others. True if the latest token is now its first child. */
static bool enter_group(crystal_parser *parser)
{
    xml_reader *reader = &parser->reader;
    const xml_place start = xml_before_tag(&reader->tokens);
    parser->nodes.count = 0;
    const xml_token token = read_to_first_child(parser);
    if (token == XML_CUT) {
        xml_rewind(&reader->tokens, start);
        reader->has_stopped = true;
    } else if (token == XML_END) {
        if (reenter(parser, start))
            take_row(parser, false);
    } else if (reader->tokens.error.status == ROWMILL_OUT_OF_MEMORY && token == XML_FAULT) {
        xml_reader_check(reader, ROWMILL_OUT_OF_MEMORY);
    } else {
        xml_reader_check(reader, crystal_carry_headers(parser, start.depth + 1));
    }
    return token == XML_START && !reader->has_stopped;
}

/* Whether the innermost element is outside any report, and so may hold one. */
static bool is_wrapper(const xml_tokenizer *tokens)
{
    const size_t depth = tokens->open.count;
    return innermost_part(tokens) == PART_OTHER &&
           (depth == 1 || part_of_mark(tokens->open.items[depth - 2].mark) == PART_OTHER);
}

static void take_start_tag(crystal_parser *parser)
{
    xml_tokenizer *tokens = &parser->reader.tokens;
    bool is_row = crystal_mark(parser->format, tokens);
    while (parser->format->rows == NULL && innermost_part(tokens) == PART_GROUP) {
        if (!enter_group(parser))
            return;
        is_row = innermost_part(tokens) == PART_DETAILS;
    }
    const report_part part = innermost_part(tokens);
    if (is_row && part == PART_GROUP_HEADER)
        take_header_as_row(parser);
    else if (is_row)
        take_row(parser, true);
    else if (!part_holds_areas(part) && !is_wrapper(tokens))
        take_aside(parser);
}

static rowmill_status parse(void *made, const rowmill_chunk *chunk, rowmill_sink *sink,
                            size_t *consumed)
{
    (void)sink;
    crystal_parser *parser = made;
    xml_reader *reader = &parser->reader;
    const rowmill_text lists = xml_reader_start(reader, chunk);
    parser->warned_margins = 0;
    parser->carried_lists.size = 0;
    if (lists.size > 0 && !buffer_append(&parser->carried_lists, lists.data, lists.size))
        return ROWMILL_OUT_OF_MEMORY;
    xml_token token;
    while (xml_reader_next(reader, &token)) {
        if (token == XML_START)
            take_start_tag(parser);
        else
            crystal_drop_headers(parser, reader->tokens.open.count + 1);
    }
    return xml_reader_finish(reader, buffer_text(&parser->carried_lists), consumed);
}

static const char *const EXTENSIONS[] = {"xml", NULL};
static const char *const OPTIONS[] = {"rows", "field_names", "values", "dtd", NULL};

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
