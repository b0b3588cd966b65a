/* The outer loop of the JSON parser. It walks the outline, matches each element against the row
 * path, and hands rows to record.c. A scalar outside the rows goes to the context tracker if that
 * wants it, and is otherwise counted as left out. Malformed records are rejected here.
 *
 * A static function that returns a bool returns whether parsing continues. If it does not,
 * parser->status tells a failure from a normal stop, such as the end of the chunk. */
#include "formats/json/parser.h"

#include <stdlib.h>

#include "adapter/carried_values.h"
#include "formats/json/format.h"
#include "formats/json/lookahead.h"
#include "formats/json/outline.h"
#include "formats/json/put_value.h"
#include "formats/json/record.h"
#include "formats/json/recovery.h"
#include "formats/json/tables.h"
#include "formats/json/whole_table.h"

typedef struct {
    const json_format *format;
    rowmill_sink *sink;
    json_scanner scanner;
    json_outline outline;
    json_record_parser record_parser;
    context_tracker *context;    /* NULL without the `context` option. */
    byte_buffer scratch;         /* Holds a decoded context value. */
    json_scanner struct_scanner; /* Reads a struct of `context` into each row. */
    const rowmill_chunk *chunk;
    column *tag_field;
    uint32_t tag_epoch; /* The builder's epoch when `tag_field` was looked up. */

    /* Inside a split table, this is the number of open containers at its members, and otherwise 0.
     * Its parts are not left out, because the rows have them. */
    size_t split_depth;
    bool has_index_column;
    rowmill_status status;
} json_parser;

static void put_context_struct(void *any_parser, column *field, rowmill_text source)
{
    json_parser *parser = any_parser;
    parser->struct_scanner.end = source.data + source.size;
    const json_putter putter = {parser->sink->builder, &parser->struct_scanner,
                                &parser->format->shape};
    json_put_value(&putter, field, source.data);
}

rowmill_status json_new_parser(const void *any_format, rowmill_sink *sink, void **out)
{
    const json_format *format = any_format;
    json_parser *parser = malloc(sizeof *parser);
    if (parser == NULL)
        return ROWMILL_OUT_OF_MEMORY;
    *parser = (json_parser){
        .format = format,
        .sink = sink,
        .scanner = {.max_depth = format->max_depth,
                    .accepts_half_pairs = format->accepts_half_pairs},
        .outline = {.scanner = &parser->scanner,
                    .counts_elements = format->context != NULL && format->context->needs_index,
                    .opens_root_arrays = format->layout == JSON_SINGLE_VALUE},
        .record_parser = {.sink = sink,
                          .scanner = &parser->scanner,
                          .shape = &format->shape,
                          .has_lines = format->layout == JSON_LINES,
                          .has_tables = format->tables.is_on},
        .split_depth = format->streams_split,
    };
    parser->struct_scanner = parser->scanner;
    parser->struct_scanner.ends_file = true;
    const struct_putter structs = {put_context_struct, parser};
    if (format->context != NULL &&
        (parser->context = context_tracker_new(format->context, sink, structs)) == NULL) {
        free(parser);
        return ROWMILL_OUT_OF_MEMORY;
    }
    *out = parser;
    return ROWMILL_OK;
}

void json_free_parser(void *any_parser)
{
    json_parser *parser = any_parser;
    context_tracker_free(parser->context);
    json_record_parser_free(&parser->record_parser);
    outline_free(&parser->outline);
    buffer_free(&parser->scanner.closers);
    buffer_free(&parser->struct_scanner.closers);
    buffer_free(&parser->scratch);
    free(parser);
}

/* Stores the status, and returns whether parsing continues. */
static bool set_status(json_parser *parser, rowmill_status status)
{
    parser->status = status;
    return status == ROWMILL_OK;
}

/* Stops at the scanner's fault, whatever on_error says. Incomplete input is not a failure, because
 * the engine calls again with more bytes. */
static bool stop_at_fault(json_parser *parser)
{
    const json_fault *fault = &parser->scanner.fault;
    char message[JSON_MESSAGE_CAPACITY];
    if (fault->kind == JSON_OUT_OF_MEMORY) {
        parser->status = ROWMILL_OUT_OF_MEMORY;
    } else if (fault->kind == JSON_TOO_DEEP) {
        parser->status = rowmill_sink_fail(parser->sink, ROWMILL_LIMIT_ERROR, fault->at,
                                           "values are nested more than %zu deep (raise max_depth)",
                                           parser->format->max_depth);
    } else if (fault->kind == JSON_MALFORMED) {
        json_describe_fault(&parser->scanner, message);
        parser->status =
            rowmill_sink_fail(parser->sink, ROWMILL_PARSE_ERROR, fault->at, "%s", message);
    }
    return false;
}

/* Handles a fault in the record at outline.at, and skips that record if on_error allows. */
static bool reject_record(json_parser *parser)
{
    json_scanner *scanner = &parser->scanner;
    json_outline *outline = &parser->outline;
    predictor_abandon_gap(&parser->record_parser.predictor);
    if (scanner->fault.kind != JSON_MALFORMED)
        return stop_at_fault(parser);
    const char *start = outline->at;
    char closer = outline_closer(outline);
    char message[JSON_MESSAGE_CAPACITY];
    const char *fault = scanner->fault.at;
    json_describe_fault(scanner, message);

    json_resume_point resume = {fault, false};
    if (closer == '\0' && parser->format->layout == JSON_LINES) {
        resume.end = json_find_line_end(start, scanner->end);
        if (fault > resume.end) {
            fault = resume.end;
            strcpy(message, "the line ends before its record does");
        }
    } else if (parser->sink->skips_bad_records) {
        resume = json_find_resume_point(start, scanner->end, closer);
    }
    /* To skip the record, its end must be in view, so wait for more bytes. */
    if (resume.end == scanner->end && !scanner->ends_file && parser->sink->skips_bad_records)
        return false;
    if (resume.end == scanner->end && closer != '\0')
        return stop_at_fault(parser);
    outline_skip(outline, resume.end);
    if (resume.starts_record)
        outline->phase = BEFORE_VALUE;
    return set_status(parser,
                      rowmill_sink_reject(parser->sink, start, fault, resume.end, "%s", message));
}

/* Puts the element's name in the column `_tag` or `_key`. */
static void put_tag(json_parser *parser, rowmill_text column_name, rowmill_text name)
{
    rowmill_builder *builder = parser->sink->builder;
    field_key key = {column_name, ROLE_CARRIED, TEXT(""), TEXT("")};
    if (parser->tag_field == NULL || parser->tag_epoch != builder->shape_epoch) {
        parser->tag_field = builder_find_field(builder, builder->row, &key);
        parser->tag_epoch = builder->shape_epoch;
    }
    char *copy = builder_scratch(builder, name.size + 1);
    if (copy != NULL)
        carried_put_text(builder, parser->tag_field,
                         (rowmill_text){memcpy(copy, name.data, name.size), name.size},
                         TEXT_STRING);
}

/* Prepares the predictor for a row. A gap may span two rows only if its bytes alone prove that the
 * next value is a row, which they do not if the path tests members or matches several names. */
static void set_up_prediction(json_parser *parser, const json_element *element, bool is_alone)
{
    const row_path *rows = parser->format->rows;
    json_record_parser *record_parser = &parser->record_parser;
    bool predicts_across_rows = (element->is_item || element->is_root) && !is_alone &&
                                !row_path_has_tests(rows) && !row_path_has_many_names(rows);
    size_t earlier_surroundings = record_parser->surroundings;
    record_parser->gaps_span_rows = predicts_across_rows;
    record_parser->outer_depth = parser->outline.frames.count;
    record_parser->surroundings = 1 + 2 * record_parser->outer_depth + predicts_across_rows;
    bool needs_check = parser->sink->skips_bad_records && *element->value != '{';
    if (!predicts_across_rows || needs_check || parser->outline.has_moved ||
        record_parser->surroundings != earlier_surroundings)
        predictor_abandon_gap(&record_parser->predictor);
    parser->outline.has_moved = false;
    predictor_record_effect(&record_parser->predictor, EFFECT_BEGIN_ROW, NULL, element->start);
}

static bool begin_row(json_parser *parser, const json_element *element)
{
    bool needs_context = parser->context != NULL && skeleton_depth(parser->sink) == 0;
    return (!needs_context ||
            set_status(parser, context_before_row(parser->context, element->value))) &&
           sink_begin_row(parser->sink, element->start);
}

/* Parses the row at `element`, and any rows after it that the fast path predicts. */
static bool take_rows(json_parser *parser, const json_element *element,
                      const json_placement *placement)
{
    rowmill_sink *sink = parser->sink;
    json_outline *outline = &parser->outline;
    if (!begin_row(parser, element))
        return false;
    parser->record_parser.record = placement->step.kind != STEP_TO_ROW ? placement->field : NULL;
    set_up_prediction(parser, element, placement->is_alone);
    if (sink->skips_bad_records && !json_check_record(&parser->record_parser, element->value))
        return reject_record(parser);
    parser->record_parser.checked_row = element->start;
    if (placement->has_key)
        put_tag(parser, TEXT("_key"), element->name);
    else if (!parser->format->tables.is_on && row_path_has_many_names(parser->format->rows))
        put_tag(parser, TEXT("_tag"), element->name);

    json_cursor cursor = {.at = element->value};
    switch (json_parse_rows(&parser->record_parser, &cursor)) {
    case STEP_ROW_ENDED:
        outline_skip(outline, cursor.at);
        return true;
    case STEP_STOP:
        outline->at = cursor.at;
        return false;
    case STEP_RETRY_ROW:
        outline->at = sink->row_start;
        sink_abort_row(sink);
        predictor_drop_edges(&parser->record_parser.predictor);
        return true;
    case STEP_FAULT:
        outline->at = sink->row_start;
        return reject_record(parser);
    default:
        return set_status(parser, cursor.status);
    }
}

/* Whether the element is the member of a split table that has this name, or an item of it. */
static bool is_split_part(const json_parser *parser, const json_element *element, const char *name)
{
    return parser->split_depth > 0 &&
           parser->outline.frames.count == parser->split_depth + element->is_item &&
           text_equals(element->name, text_of(name));
}

/* Whether the element is not a row or a value outside the rows, but has gone into a table in
 * another way. */
static bool is_table_part(const json_parser *parser, const json_element *element)
{
    const json_format *format = parser->format;
    if (element->value - parser->chunk->data + parser->chunk->offset == format->header_offset)
        return true;
    return is_split_part(parser, element, "columns") ||
           (!format->streams_split && is_split_part(parser, element, "data")) ||
           (parser->has_index_column && is_split_part(parser, element, "index"));
}

static bool skip_element(json_parser *parser, const json_element *element)
{
    predictor_abandon_gap(&parser->record_parser.predictor);
    const char *end =
        json_skip_value(&parser->scanner, element->value, parser->outline.frames.count);
    if (end == NULL)
        return stop_at_fault(parser);
    outline_skip(&parser->outline, end);
    return true;
}

static bool is_expected_outside(const json_parser *parser, const json_element *element,
                                row_state state)
{
    /* A null in the place of the rows says only that there are none. */
    if (row_state_is_row(state))
        return true;
    if (is_split_part(parser, element, "index"))
        return parser->format->has_numbered_index || !parser->format->streams_split;
    return parser->split_depth == 0 && !row_detector_chose_rows(parser->format->detector);
}

static bool enter_for_tables(json_parser *parser, const json_element *element, row_state state,
                             const json_placement *placement)
{
    rowmill_sink *sink = parser->sink;
    predictor_abandon_gap(&parser->record_parser.predictor);
    if (!begin_row(parser, element))
        return false;
    if (placement->has_key)
        put_tag(parser, TEXT("_key"), element->name);
    skeleton_enter(sink, &placement->step, *element->value == '[');
    if (!set_status(parser, sink_end_row(sink, element->value)))
        return false;
    return outline_enter(&parser->outline, element, row_state_is_row(state) ? 0 : state) ||
           stop_at_fault(parser);
}

/* Puts the items of a pivoted member as fields of the entered object. */
static bool take_pivoted(json_parser *parser, const json_element *element)
{
    rowmill_sink *sink = parser->sink;
    predictor_abandon_gap(&parser->record_parser.predictor);
    if (!sink_begin_row(sink, element->start))
        return false;
    skeleton_expect_any(sink);
    if (json_skip_value(&parser->scanner, element->value, parser->outline.frames.count) == NULL)
        return reject_record(parser);
    const json_putter putter = {sink->builder, &parser->scanner, &parser->format->shape};
    const char *end =
        json_put_member(&putter, skeleton_innermost(sink), element->name, element->value);
    outline_skip(&parser->outline, end);
    return set_status(parser, sink_end_row(sink, end));
}

static bool take_table_element(json_parser *parser, const json_element *element, row_state state)
{
    json_placement placement;
    if (!skeleton_admits(parser->sink, element->start))
        return false;
    if (skeleton_depth(parser->sink) > 0 && !element->is_item &&
        json_find_pivot(&parser->format->shape, element->name) != NULL)
        return take_pivoted(parser, element);
    if (!json_place_element(parser->format, &parser->outline, parser->sink, element, state,
                            &placement))
        return stop_at_fault(parser);
    return placement.is_entered ? enter_for_tables(parser, element, state, &placement)
                                : take_rows(parser, element, &placement);
}

/* Counts a scalar outside the rows as left out, unless the context tracker takes it. */
static rowmill_status account_for(json_parser *parser, const json_element *element,
                                  const json_scalar *token, bool is_expected)
{
    rowmill_text path;
    if (!outline_path_of(&parser->outline, element, &path))
        return ROWMILL_OUT_OF_MEMORY;
    if (parser->context == NULL) {
        rowmill_sink_leave_out(parser->sink, element->value, path, is_expected);
        return ROWMILL_OK;
    }
    if (!context_wants_text(parser->context))
        return context_count_value(parser->context, path, is_expected);
    outer_value value = {.kind = token->kind, .path = path, .is_expected = is_expected};
    if (!json_decode(token, &parser->scratch, &value.text))
        return ROWMILL_OUT_OF_MEMORY;
    return context_take_value(parser->context, &value);
}

/* Enters a scalar or an object in the context tracker. A look into a malformed object finds
 * nothing, and the parse then meets the fault. */
static bool enter_context(json_parser *parser, const json_element *element)
{
    json_outline *outline = &parser->outline;
    json_member_lookup lookup = {outline, element->value, false};
    const attribute_lookup members = outline_attributes(&lookup);
    if (!set_status(parser, context_match(parser->context, element->name, &members)))
        return false;
    if (lookup.has_fault && parser->scanner.fault.kind != JSON_MALFORMED)
        return stop_at_fault(parser);
    outer_element entered = {.tag = element->is_root ? (rowmill_text){0} : element->name,
                             .is_struct = *element->value == '{'};
    if (entered.is_struct && context_wants_element(parser->context)) {
        json_lookahead ahead = {.scanner = &parser->scanner,
                                .start = element->value,
                                .limit = MAX_CONTEXT_STRUCT_BYTES};
        const char *next = json_look_past_value(&ahead, element->value, outline->frames.count);
        if (ahead.is_undecided)
            return stop_at_fault(parser);
        if (next != NULL)
            entered.source = text_trim(text_between(element->value, next));
    }
    entered.index = outline_count_element(outline);
    return set_status(parser, context_enter(parser->context, &entered));
}

static bool take_outer_scalar(json_parser *parser, const json_element *element, row_state state)
{
    json_scalar token;
    const char *end = json_scan_scalar(&parser->scanner, element->value, &token);
    if (end == NULL)
        return stop_at_fault(parser);
    outline_skip(&parser->outline, end);
    bool is_expected = is_expected_outside(parser, element, state);
    context_tracker *context = parser->context;
    if (context != NULL && !enter_context(parser, element))
        return false;
    rowmill_status status = account_for(parser, element, &token, is_expected);
    if (context != NULL)
        context_leave(context);
    return set_status(parser, status);
}

static bool enter_container(json_parser *parser, const json_element *element, row_state state)
{
    if (*element->value == '[')
        outline_count_element(&parser->outline);
    else if (parser->context != NULL && !enter_context(parser, element))
        return false;
    return outline_enter(&parser->outline, element, state) || stop_at_fault(parser);
}

/* Fills the open row, and those after it, from a table that ends at `end`. */
static bool put_table_rows(json_parser *parser, const json_element *element, json_table *table,
                           const char *end)
{
    rowmill_sink *sink = parser->sink;
    const json_putter putter = {sink->builder, &parser->scanner, &parser->format->shape};
    for (size_t i = 0; i < table->row_count; i++) {
        if (i > 0 && !sink_begin_further_row(sink, json_table_position(table)))
            return true;
        if (row_path_has_many_names(parser->format->rows))
            put_tag(parser, TEXT("_tag"), element->name);
        const char *row_end = json_table_put_row(table, &putter);
        /* The first row stands for the whole record, so that the sink checks its size. */
        if (!set_status(parser, sink_end_row(sink, i > 0 ? row_end : end)))
            return false;
    }
    sink_abort_row(sink);
    return true;
}

/* Parses an object that holds a whole table. If the object may have values that no row has got, it
 * then enters it, so that they are counted. */
static bool take_table(json_parser *parser, const json_element *element)
{
    rowmill_sink *sink = parser->sink;
    json_outline *outline = &parser->outline;
    if ((parser->context != NULL &&
         !set_status(parser, context_before_row(parser->context, element->value))) ||
        !sink_begin_row(sink, element->start))
        return false;
    const char *end = json_skip_value(&parser->scanner, element->value, outline->frames.count);
    if (end == NULL)
        return reject_record(parser);
    json_table table = {0};
    bool goes_on =
        json_table_open(&table, &parser->scanner, parser->format->shape.orient, element->value) ||
        set_status(parser, ROWMILL_OUT_OF_MEMORY);
    const char *fault = end > sink->valid_end ? sink->valid_end : table.fault;
    if (goes_on && fault != NULL)
        goes_on = set_status(
            parser, rowmill_sink_reject(sink, element->start, fault, end, "%s", table.problem));
    else if (goes_on)
        goes_on = put_table_rows(parser, element, &table, end);
    json_table_free(&table);
    if (!goes_on || fault != NULL || (table.data == NULL && table.row_count > 0)) {
        outline_skip(outline, end);
        return goes_on;
    }
    parser->has_index_column = table.index != NULL;
    parser->split_depth = table.data != NULL ? outline->frames.count + 1 : 0;
    return enter_container(parser, element, 0);
}

static bool take_element(json_parser *parser, const json_element *element)
{
    const json_format *format = parser->format;
    if (UNLIKELY(format->shape.orient != ORIENT_RECORDS) && is_table_part(parser, element))
        return skip_element(parser, element);
    json_member_lookup lookup = {&parser->outline, element->value, false};
    row_state state = outline_row_state(format->rows, element, &lookup);
    if (lookup.has_fault)
        return row_path_may_end_at(format->rows, element->parent, element->name)
                   ? reject_record(parser)
                   : stop_at_fault(parser);
    /* A member that is null gives no row, just as an empty array gives none. */
    bool is_row =
        row_state_is_row(state) && (element->is_item || element->is_root || *element->value != 'n');
    if (format->tables.is_on &&
        (is_row || row_tables_take_all(&format->tables, skeleton_depth(parser->sink))))
        return take_table_element(parser, element, state);
    if (is_row)
        return format->shape.orient < ORIENT_COLUMNS
                   ? take_rows(parser, element, &(json_placement){.step.kind = STEP_TO_ROW})
                   : take_table(parser, element);

    predictor_abandon_gap(&parser->record_parser.predictor);
    /* A malformed line is skipped whole, so it is validated before any row inside it is read. */
    parser->record_parser.outer_depth = parser->outline.frames.count;
    if (parser->sink->skips_bad_records && format->layout == JSON_LINES &&
        parser->record_parser.outer_depth == 0 &&
        !json_check_record(&parser->record_parser, element->value))
        return reject_record(parser);
    return json_opens(*element->value) ? enter_container(parser, element, state)
                                       : take_outer_scalar(parser, element, state);
}

/* Handles a fault between elements. In an array of rows, text that follows a row without a comma
 * counts as a malformed record. Any other fault is fatal. */
static bool take_fault(json_parser *parser, const json_element *element)
{
    json_outline *outline = &parser->outline;
    bool follows_row = outline->phase == AFTER_VALUE && outline_closer(outline) == ']' &&
                       (element->is_root ? row_state_is_row(row_path_start(parser->format->rows))
                                         : row_path_may_end_at(parser->format->rows,
                                                               element->parent, element->name));
    return follows_row ? reject_record(parser) : stop_at_fault(parser);
}

static bool take_next(json_parser *parser)
{
    json_element element;
    parser->outline.shows_arrays = skeleton_depth(parser->sink) > 0;
    switch (outline_next(&parser->outline, &element)) {
    case OUTLINE_ELEMENT:
        return take_element(parser, &element);
    case OUTLINE_OBJECT_END:
        if (parser->outline.frames.count < parser->split_depth && !parser->format->streams_split)
            parser->split_depth = 0;
        if (parser->outline.shows_arrays)
            skeleton_leave(parser->sink);
        else if (parser->context != NULL)
            context_leave(parser->context);
        return true;
    case OUTLINE_NEXT_ROOT:
        if (parser->format->streams_split)
            return set_status(
                parser, rowmill_sink_fail(parser->sink, ROWMILL_PARSE_ERROR, parser->outline.at,
                                          "another value follows the table (to read several "
                                          "tables, pass rows=\"/\")"));
        if (parser->format->expects_one_root)
            rowmill_sink_warn(parser->sink,
                              "the file holds several top-level values, and the rows are %s in "
                              "each (for one row per value, pass rows=\"/\")",
                              row_path_source(parser->format->rows));
        return true;
    case OUTLINE_EMPTY_ARRAY:
        return true;
    case OUTLINE_FAULT:
        return take_fault(parser, &element);
    default:
        return false;
    }
}

static rowmill_status save_state(json_parser *parser)
{
    byte_buffer state = {0};
    rowmill_status status = ROWMILL_OUT_OF_MEMORY;
    if (outline_save(&parser->outline, parser->context != NULL, &state) &&
        (parser->context == NULL || context_save(parser->context, &state)))
        status = rowmill_sink_save_state(parser->sink, buffer_text(&state));
    buffer_free(&state);
    return status;
}

static rowmill_status load_state(json_parser *parser, const rowmill_chunk *chunk)
{
    rowmill_text state = chunk->state;
    rowmill_status status = outline_load(&parser->outline, chunk->data, &state);
    if (status != ROWMILL_OK || parser->context == NULL)
        return status;
    return context_load(parser->context, state);
}

rowmill_status json_parse(void *any_parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                          size_t *consumed)
{
    (void)sink;
    json_parser *parser = any_parser;
    parser->chunk = chunk;
    parser->scanner.end = chunk->data + chunk->size;
    parser->scanner.ends_file = chunk->ends_file;

    predictor_abandon_gap(&parser->record_parser.predictor);

    parser->status = load_state(parser, chunk);
    while (parser->status == ROWMILL_OK && take_next(parser)) {
    }
    *consumed = (size_t)(parser->outline.at - chunk->data);
    if (parser->status != ROWMILL_OK)
        return parser->status;
    if (parser->context != NULL && chunk->ends_file && *consumed == chunk->size)
        context_end_file(parser->context);
    return save_state(parser);
}
