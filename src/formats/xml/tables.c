/* The functions here that look ahead return to the element's start tag afterwards. They return
 * XML_CUT if the chunk is too short to tell. They ignore faults, which the parse then meets. */
#include "formats/xml/tables.h"

#include "adapter/skeleton.h"
#include "formats/xml/pivot.h"
#include "formats/xml/put_elements.h"
#include "formats/xml/reader/reader.h"
#include "formats/xml/reader/traced_put.h"
#include "formats/xml/tokenizer/attributes.h"
#include "formats/xml/tokenizer/tokenizer.h"

/* Whether the latest token reaches further than a record may. */
static bool is_past_limit(const xml_reader *reader, xml_checkpoint start, xml_token token)
{
    const xml_tokenizer *tokenizer = &reader->tokenizer;
    const char *reach = token == XML_CUT     ? tokenizer->end
                        : token == XML_FAULT ? tokenizer->fault
                                             : tokenizer->at;
    return reach - start.at > (ptrdiff_t)skeleton_record_limit(reader->sink);
}

static bool is_inside(const xml_tokenizer *tokenizer, xml_checkpoint start, xml_token token)
{
    return token == XML_START || (token == XML_END && tokenizer->open.count > start.depth);
}

static xml_token come_back(xml_reader *reader, xml_checkpoint start, xml_token token)
{
    xml_token again = xml_reopen(reader, start);
    return token == XML_CUT ? token : again;
}

static bool find_attribute(const xml_tokenizer *tokenizer, rowmill_text name, rowmill_text *value)
{
    text_take_text(&name, text_starts_with(name, TEXT("@")));
    const xml_attribute *attribute = xml_find_attribute(tokenizer, name);
    if (attribute != NULL)
        *value = attribute->text.value;
    return attribute != NULL;
}

/* Follows `path` through the first child of each name, to an attribute or to a leaf's text. */
static xml_token find_split_value(xml_reader *reader, rowmill_text path, rowmill_text *value)
{
    xml_tokenizer *tokenizer = &reader->tokenizer;
    if (find_attribute(tokenizer, path, value))
        return XML_START;
    const xml_checkpoint start = xml_before_tag(tokenizer);
    size_t depth = tokenizer->open.count;
    xml_token token;
    do {
        token = xml_next(tokenizer);
        if (is_past_limit(reader, start, token))
            return come_back(reader, start, XML_END);
        if (token == XML_END && (path.size == 0 || text_equals(path, TEXT("_text"))) &&
            tokenizer->open.count < depth)
            *value = text_trim(tokenizer->text.value);
        if (token == XML_START && tokenizer->open.count == depth + 1 &&
            flat_path_take(&path, tokenizer->name.local)) {
            depth++;
            if (find_attribute(tokenizer, path, value))
                break;
        }
    } while ((token == XML_START || token == XML_END) && tokenizer->open.count >= depth);
    return come_back(reader, start, token);
}

static xml_token choose_step(xml_parser *parser, row_state state, skeleton_step *step)
{
    xml_reader *reader = &parser->reader;
    const row_tables *tables = &parser->format->tables;
    rowmill_text value = TEXT("");
    if (row_state_is_row(state) && tables->split_by.size > 0) {
        xml_token token = find_split_value(reader, tables->split_by, &value);
        if (token != XML_START)
            return token;
    }
    *step = (skeleton_step){STEP_TO_FIELD,
                            xml_field_key(parser, &reader->tokenizer.name, ROLE_ELEMENT)};
    if (value.size > 0)
        *step = step_to_split_table(value);
    else if (skeleton_depth(reader->sink) == 0)
        step->kind = tables->wraps_rows ? STEP_TO_TABLE : STEP_TO_ROW;
    return XML_START;
}

/* Finds whether the element is to be entered. One without children never is. */
static xml_token look_inside(xml_reader *reader, bool holds_rows, bool *is_entered)
{
    xml_tokenizer *tokenizer = &reader->tokenizer;
    const xml_checkpoint start = xml_before_tag(tokenizer);
    tokenizer->only_checks = true;
    xml_token token = xml_next(tokenizer);
    if (token == XML_START) {
        while (!holds_rows && is_inside(tokenizer, start, token) &&
               !is_past_limit(reader, start, token))
            token = xml_next(tokenizer);
        *is_entered = holds_rows || is_past_limit(reader, start, token);
        token = XML_START;
    }
    tokenizer->only_checks = false;
    return come_back(reader, start, token);
}

static void enter(xml_parser *parser, const skeleton_step *step, row_state state)
{
    xml_reader *reader = &parser->reader;
    xml_tokenizer *tokenizer = &reader->tokenizer;
    if (!sink_begin_row(reader->sink, tokenizer->tag)) {
        xml_reader_stop_before(reader, xml_before_tag(tokenizer));
        return;
    }
    xml_innermost(tokenizer)->mark = row_state_is_row(state) ? 0 : state;
    xml_put_entered_attributes(parser, skeleton_enter(reader->sink, step, false));
    xml_reader_check(reader, sink_end_row(reader->sink, tokenizer->at));
}

/* The fast path keys its predictions by the mark, so that tells the columns apart. */
static void take_record(xml_parser *parser, column *field, bool is_pivoted, bool and_siblings)
{
    parser->record = field != parser->reader.builder->row || is_pivoted ? field : NULL;
    parser->is_record_pivoted = is_pivoted;
    xml_innermost(&parser->reader.tokenizer)->mark = (uint64_t)field->slot << 1 | is_pivoted;
    xml_reader_take_row(&parser->reader, and_siblings);
}

/* Returns false if the parse must stop before the element, as when the chunk is too short to tell
 * how it is to be taken. */
static bool take_element(xml_parser *parser, row_state state)
{
    xml_reader *reader = &parser->reader;
    const xml_tokenizer *tokenizer = &reader->tokenizer;
    const xml_format *format = parser->format;
    if (!skeleton_admits(reader->sink, tokenizer->tag))
        return false;
    if (skeleton_depth(reader->sink) > 0 &&
        xml_find_pivot(format, tokenizer->name.written) != NULL) {
        skeleton_expect_any(reader->sink);
        take_record(parser, skeleton_innermost(reader->sink), true, false);
        return true;
    }
    skeleton_step step;
    if (choose_step(parser, state, &step) != XML_START)
        return false;
    skeleton_share_row(reader->sink, format->tables.wraps_rows && format->context == NULL);
    column *field = skeleton_expect(reader->sink, &step);
    const bool holds_rows = row_tables_enter(&format->tables, skeleton_depth(reader->sink), state);
    const bool needs_look = (holds_rows || (size_t)(tokenizer->end - tokenizer->tag) >
                                               skeleton_record_limit(reader->sink)) &&
                            skeleton_may_enter(reader->sink, field, false);
    bool is_entered = false;
    if (needs_look && look_inside(reader, holds_rows, &is_entered) != XML_START)
        return false;
    const bool is_split = row_state_is_row(state) && format->tables.split_by.size > 0;
    if (is_entered)
        enter(parser, &step, state);
    else
        take_record(parser, field, false,
                    !needs_look && !is_split && !row_path_has_tests(format->rows));
    return true;
}

void xml_take_table_element(xml_parser *parser, row_state state)
{
    xml_reader *reader = &parser->reader;
    const xml_checkpoint start = xml_before_tag(&reader->tokenizer);
    if (!take_element(parser, state))
        xml_reader_stop_before(reader, start);
}
