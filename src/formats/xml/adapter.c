/* The XML adapter. This file reads its options, and steps the `rows` path through the elements to
 * find the rows.
 *
 * put_elements.c turns each row into fields, and outer_values.c handles the values outside the
 * rows. The parse loop is in reader/, and the tokenizer that it uses is in tokenizer/. */
#include <stdlib.h>

#include "adapter/skeleton.h"
#include "base/error.h"
#include "formats/formats.h"
#include "formats/xml/context_struct.h"
#include "formats/xml/detect.h"
#include "formats/xml/format.h"
#include "formats/xml/mixed_content.h"
#include "formats/xml/outer_values.h"
#include "formats/xml/parser.h"
#include "formats/xml/pivot.h"
#include "formats/xml/put_elements.h"
#include "formats/xml/reader/reader.h"
#include "formats/xml/reader/traced_put.h"
#include "formats/xml/split.h"
#include "formats/xml/tables.h"
#include "formats/xml/tokenizer/document.h"
#include "formats/xml/tokenizer/markup.h"

enum { SCORE_OF_XML = 60 };

static int recognize(rowmill_text head)
{
    return xml_is_likely(head) ? SCORE_OF_XML : 0;
}

static void close_format(void *opaque_format)
{
    xml_format *format = opaque_format;
    xml_document_close(&format->document);
    row_detector_free(format->row_detector);
    context_paths_free(format->context);
    row_tables_free(&format->tables);
    free(format->pivots.items);
    buffer_free(&format->sample);
    arena_free(&format->texts);
    free(format);
}

static rowmill_status read_options(xml_format *format, const rowmill_opening *opening,
                                   rowmill_error *error)
{
    const char *prefix = rowmill_options_get(opening->options, "attribute_prefix");
    format->attribute_prefix = arena_copy(&format->texts, text_of(prefix != NULL ? prefix : ""));
    if (format->attribute_prefix.data == NULL)
        return error_out_of_memory(error);
    format->has_rows_option = rowmill_options_get(opening->options, "rows") != NULL;
    rowmill_status status = rowmill_options_get_bool(opening->options, "keep_namespaces",
                                                     &format->keeps_namespaces, error);
    if (status != ROWMILL_OK)
        return status;
    status = xml_read_pivot_option(format, opening->options, error);
    if (status != ROWMILL_OK)
        return status;
    return context_paths_compile(opening, TREE_XML, &format->context, error);
}

static rowmill_status open_format(rowmill_opening *opening, void **opaque_format,
                                  rowmill_error *error)
{
    xml_format *format = calloc(1, sizeof *format);
    if (format == NULL)
        return error_out_of_memory(error);
    rowmill_status status = read_options(format, opening, error);
    if (status != ROWMILL_OK)
        goto cleanup;
    status = xml_document_open(opening, &format->document, error);
    if (status != ROWMILL_OK)
        goto cleanup;
    status = xml_detect(format, opening, error);
    if (status != ROWMILL_OK)
        goto cleanup;
    status = row_tables_init(
        &format->tables, opening, TREE_XML, format->rows,
        row_path_length(format->rows) == 1 ? ROW_IS_DOCUMENT : ROWS_IN_DOCUMENT, error);
    if (status != ROWMILL_OK)
        goto cleanup;
    if (!xml_keep_sample(format, opening)) {
        status = error_out_of_memory(error);
        goto cleanup;
    }
    *opaque_format = format;
    return ROWMILL_OK;

cleanup:
    close_format(format);
    return status;
}

static rowmill_status explain_no_records(const void *opaque_format, rowmill_error *error)
{
    const xml_format *format = opaque_format;
    return row_detector_explain_no_rows(format->row_detector, error);
}

static bool may_be_row(const xml_reader *reader, rowmill_text name)
{
    const xml_format *format = ((const xml_parser *)reader)->format;
    row_state parent = xml_row_state_at(format, &reader->tokenizer, reader->tokenizer.open.count);
    return skeleton_depth(reader->sink) > 0 || row_path_may_end_at(format->rows, parent, name);
}

static void free_one_parser(xml_parser *parser)
{
    if (parser == NULL)
        return;
    xml_reader_free(&parser->reader);
    context_tracker_free(parser->context);
    buffer_free(&parser->context_state);
    buffer_free(&parser->sibling_counts);
    buffer_free(&parser->kept_struct);
    buffer_free(&parser->value_path);
    xml_content_counts_free(&parser->content_counts);
    free(parser->runs.items);
    free(parser->path.items);
    free(parser);
}

static void free_parser(void *opaque_parser)
{
    xml_parser *parser = opaque_parser;
    free_one_parser(parser->struct_parser);
    free_one_parser(parser);
}

static xml_parser *new_one_parser(const xml_format *format, rowmill_sink *sink)
{
    static const xml_row_handler HANDLER = {.read_row = xml_put_row,
                                            .may_be_row = may_be_row,
                                            .leave_out_text = xml_leave_out_text,
                                            .put_pair = xml_put_known_pair};
    xml_parser *parser = calloc(1, sizeof *parser);
    if (parser == NULL)
        return NULL;
    xml_reader_init(&parser->reader, &format->document, &HANDLER, sink);
    parser->reader.rows_nest = format->names_nest;
    parser->reader.has_tag = !format->tables.is_on && row_path_has_many_names(format->rows);
    parser->format = format;
    return parser;
}

static bool add_context(xml_parser *parser, rowmill_sink *sink)
{
    parser->struct_parser = new_one_parser(parser->format, sink);
    parser->context = context_tracker_new(parser->format->context, sink,
                                          (struct_putter){xml_put_struct, parser->struct_parser});
    return parser->struct_parser != NULL && parser->context != NULL;
}

static rowmill_status new_parser(const void *opaque_format, rowmill_sink *sink,
                                 void **opaque_parser)
{
    const xml_format *format = opaque_format;
    xml_parser *parser = new_one_parser(format, sink);
    if (parser == NULL)
        return ROWMILL_OUT_OF_MEMORY;
    if (format->context != NULL && !add_context(parser, sink)) {
        free_parser(parser);
        return ROWMILL_OUT_OF_MEMORY;
    }
    *opaque_parser = parser;
    return ROWMILL_OK;
}

/* Shows the row's path to the row detector, which warns if rows appear at an unexpected path.
 * Consecutive rows usually have the same path, so it is checked only when it changes. */
static rowmill_status check_path(xml_parser *parser)
{
    const xml_tokenizer *tokenizer = &parser->reader.tokenizer;
    size_t depth = tokenizer->open.count;
    if (parser->path.count == depth &&
        text_equals(parser->path.items[depth - 1], tokenizer->name.written))
        return ROWMILL_OK;
    parser->path.count = 0;
    for (size_t i = 0; i < depth; i++) {
        if (!ARRAY_PUSH(&parser->path, tokenizer->open.items[i].name))
            return ROWMILL_OUT_OF_MEMORY;
    }
    row_detector_check_row_path(parser->format->row_detector, parser->reader.sink,
                                parser->path.items, depth);
    return ROWMILL_OK;
}

static void take_row(xml_parser *parser)
{
    xml_reader *reader = &parser->reader;
    const xml_format *format = parser->format;
    if (!xml_reader_check(reader, check_path(parser)) ||
        (parser->context != NULL &&
         !xml_reader_check(reader, context_before_row(parser->context, reader->tokenizer.tag))))
        return;
    if (format->tables.is_on) {
        xml_take_table_element(parser, ROW_STATE_IS_ROW);
        return;
    }
    reader->tag =
        format->keeps_namespaces ? reader->tokenizer.name.written : reader->tokenizer.name.local;
    xml_reader_take_row(reader, !row_path_has_tests(format->rows));
}

static void take_start_tag(xml_parser *parser)
{
    xml_reader *reader = &parser->reader;
    xml_tokenizer *tokenizer = &reader->tokenizer;
    const xml_format *format = parser->format;
    size_t depth = tokenizer->open.count - 1;
    row_state parent = xml_row_state_at(format, tokenizer, depth);
    if (depth > 0)
        /* The parent has a child, so this clears its MARK_FLAGS. */
        tokenizer->open.items[depth - 1].mark = parent;
    const xml_checkpoint start = xml_before_tag(tokenizer);
    xml_lookahead ahead = xml_look_for_tests(reader);
    attribute_lookup attributes = xml_element_lookup(&ahead);
    row_state state = row_path_step(format->rows, parent, tokenizer->name.written, &attributes);
    if (UNLIKELY(ahead.outcome != LOOK_DECIDED)) {
        if (!xml_check_look(reader, &ahead, start))
            return;
        /* An element that is malformed before its test is decided counts as a malformed record. */
        if (!row_state_is_row(state) &&
            row_path_may_end_at(format->rows, parent, tokenizer->name.written)) {
            xml_reader_take_non_row(reader, xml_skip_element);
            return;
        }
    }
    if (row_tables_take_all(&format->tables, skeleton_depth(reader->sink))) {
        xml_take_table_element(parser, state);
        return;
    }
    if (row_state_is_row(state)) {
        take_row(parser);
        return;
    }
    xml_innermost(tokenizer)->mark = state;
    parser->path.count = 0;
    xml_enter_outer_element(parser);
}

static void leave_entered_element(xml_reader *reader)
{
    xml_reader_put_text(reader);
    if (reader->status == ROWMILL_OK)
        skeleton_leave(reader->sink);
}

static rowmill_status parse(void *opaque_parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                            size_t *consumed)
{
    xml_parser *parser = opaque_parser;
    xml_reader *reader = &parser->reader;
    rowmill_text adapter_state = xml_reader_start(reader, chunk);
    if (parser->context != NULL)
        xml_reader_check(reader, xml_load_context(parser, adapter_state));
    parser->path.count = 0;
    parser->generation++;
    xml_token token;
    while (xml_reader_next(reader, &token)) {
        if (token == XML_START)
            take_start_tag(parser);
        else if (skeleton_depth(sink) > 0)
            leave_entered_element(reader);
        else
            xml_leave_outer_element(parser);
    }
    parser->context_state.size = 0;
    if (parser->context != NULL && reader->status == ROWMILL_OK) {
        if (chunk->ends_file && reader->tokenizer.at == reader->tokenizer.end)
            context_end_file(parser->context);
        if (!xml_save_context(parser, &parser->context_state))
            return ROWMILL_OUT_OF_MEMORY;
    }
    return xml_reader_finish(reader, buffer_text(&parser->context_state), consumed);
}

static const char *const EXTENSIONS[] = {"xml",  "osm", "osc", "gpx",     "tcx",
                                         "kml",  "gml", "rss", "atom",    "rdf",
                                         "xbrl", "xlf", "tmx", "marcxml", NULL};
static const char *const OPTIONS[] = {"rows", "split_by",         "context",         "pivot",
                                      "dtd",  "attribute_prefix", "keep_namespaces", NULL};

const rowmill_adapter XML_ADAPTER = {
    .version = ROWMILL_ADAPTER_VERSION,
    .name = "xml",
    .extensions = EXTENSIONS,
    .options = OPTIONS,
    .recognize = recognize,
    .open = open_format,
    .close = close_format,
    .split = xml_split,
    .new_parser = new_parser,
    .free_parser = free_parser,
    .parse = parse,
    .explain_no_records = explain_no_records,
};
