#include "formats/xml/outer_values.h"

#include "formats/xml/context_struct.h"
#include "formats/xml/reader/reader.h"
#include "formats/xml/sibling_index.h"
#include "formats/xml/tokenizer/attributes.h"
#include "formats/xml/tokenizer/characters.h"
#include "formats/xml/tokenizer/state.h"

/* Puts the path of the element at `depth` into parser->value_path. That element may also be the one
 * that the latest token closed. */
static bool spell_path(xml_parser *parser, size_t depth)
{
    const xml_element *elements = parser->reader.tokenizer.open.items;
    parser->value_path.size = 0;
    for (size_t i = 0; i < depth; i++) {
        if (!path_append_step(&parser->value_path, TREE_XML, elements[i].name))
            return xml_reader_check(&parser->reader, ROWMILL_OUT_OF_MEMORY);
    }
    return true;
}

void xml_leave_out_text(xml_reader *reader, size_t depth)
{
    xml_parser *parser = (xml_parser *)reader;
    if (!spell_path(parser, depth))
        return;
    const rowmill_text path = buffer_text(&parser->value_path);
    const bool is_expected = parser->format->has_rows_option;
    if (parser->context != NULL)
        xml_reader_check(reader, context_count_value(parser->context, path, is_expected));
    else
        sink_leave_out_consumed(reader->sink, path, 1, is_expected);
}

static void take_attributes(xml_parser *parser, const attribute_lookup *lookup)
{
    xml_reader *reader = &parser->reader;
    const xml_tokenizer *tokenizer = &reader->tokenizer;
    const size_t depth = tokenizer->open.count;
    if (tokenizer->attributes.count == 0 || !spell_path(parser, depth))
        return;
    /* In a file of records without a root, an element at the top may be a record of another kind.
     */
    const bool is_root = depth == 1 && row_state_may_hold_rows(xml_innermost(tokenizer)->mark);
    const bool is_expected = is_root || parser->format->has_rows_option;
    byte_buffer *path = &parser->value_path;
    const size_t element_size = path->size;
    for (size_t i = 0; i < tokenizer->attributes.count; i++) {
        const xml_attribute *attribute = &tokenizer->attributes.items[i];
        path->size = element_size;
        if (!buffer_append(path, "/@", 2) ||
            !buffer_append(path, attribute->name.local.data, attribute->name.local.size)) {
            xml_reader_check(reader, ROWMILL_OUT_OF_MEMORY);
            return;
        }
        const outer_value value = {attribute->text.value, TEXT_PLAIN, lookup, buffer_text(path),
                                   is_expected};
        if (parser->context == NULL)
            sink_leave_out_consumed(reader->sink, value.path, 1, is_expected);
        else if (!xml_reader_check(reader, context_take_value(parser->context, &value)))
            return;
    }
}

xml_lookahead xml_look_for_tests(xml_reader *reader)
{
    return (xml_lookahead){.tokenizer = &reader->tokenizer, .limit = reader->sink->max_record_size};
}

bool xml_check_look(xml_reader *reader, const xml_lookahead *ahead, xml_checkpoint start)
{
    if (ahead->outcome == LOOK_CUT)
        xml_reader_stop_before(reader, start);
    else if (ahead->outcome == LOOK_OUT_OF_MEMORY)
        xml_reader_check(reader, ROWMILL_OUT_OF_MEMORY);
    else if (ahead->outcome == LOOK_PAST_LIMIT)
        xml_reader_check(reader, sink_fail_too_large(reader->sink, start.at));
    return !reader->has_stopped;
}

/* Finds whether the element is a struct, and keeps its source unless it is too large. */
static bool look_at_struct(xml_parser *parser, xml_checkpoint start, outer_element *element)
{
    xml_reader *reader = &parser->reader;
    xml_lookahead ahead = {.tokenizer = &reader->tokenizer, .limit = MAX_CONTEXT_STRUCT_BYTES};
    rowmill_text source = {0};
    element->is_struct = xml_look_for_children(&ahead, &source);
    if (ahead.outcome != LOOK_PAST_LIMIT && !xml_check_look(reader, &ahead, start))
        return false;
    if (source.data == NULL)
        return true;
    if (!xml_keep_struct(reader, source, &parser->kept_struct))
        return xml_reader_check(reader, ROWMILL_OUT_OF_MEMORY);
    element->source = buffer_text(&parser->kept_struct);
    return true;
}

static rowmill_status find_index(xml_parser *parser, outer_element *element)
{
    const xml_tokenizer *tokenizer = &parser->reader.tokenizer;
    const rowmill_status status = xml_count_sibling(&parser->sibling_counts, tokenizer->open.count,
                                                    element->tag, &element->index);
    if (status != ROWMILL_LIMIT_ERROR)
        return status;
    return rowmill_sink_fail(parser->reader.sink, status, tokenizer->tag,
                             "context: _index counts at most %d different names among siblings "
                             "(use _tag to tell them apart)",
                             MAX_INDEXED_NAMES);
}

/* Returns false if the parse has stopped. */
static bool enter_context(xml_parser *parser)
{
    xml_reader *reader = &parser->reader;
    const xml_format *format = parser->format;
    const xml_name name = reader->tokenizer.name;
    const xml_checkpoint start = xml_before_tag(&reader->tokenizer);
    xml_lookahead ahead = xml_look_for_tests(reader);
    const attribute_lookup lookup = xml_element_lookup(&ahead);
    outer_element element = {.tag = format->keeps_namespaces ? name.written : name.local};
    return xml_reader_check(reader, context_match(parser->context, name.written, &lookup)) &&
           xml_check_look(reader, &ahead, start) &&
           (!context_wants_element(parser->context) || look_at_struct(parser, start, &element)) &&
           (!format->context->needs_index ||
            xml_reader_check(reader, find_index(parser, &element))) &&
           xml_reader_check(reader, context_enter(parser->context, &element));
}

void xml_enter_outer_element(xml_parser *parser)
{
    xml_reader *reader = &parser->reader;
    xml_tokenizer *tokenizer = &reader->tokenizer;
    context_tracker *context = parser->context;
    const attribute_lookup lookup = xml_attribute_lookup(tokenizer);
    if (context != NULL && !enter_context(parser))
        return;
    take_attributes(parser, &lookup);
    if (context != NULL && context_wants_text(context))
        xml_innermost(tokenizer)->mark |=
            MARK_AWAITS_TEXT | (xml_is_nil(tokenizer) ? MARK_IS_NIL : 0);
}

/* As inside a row, a nil element that has text anyway keeps it. */
static void give_text_to_context(xml_parser *parser)
{
    const xml_tokenizer *tokenizer = &parser->reader.tokenizer;
    outer_value value = {tokenizer->text.value, TEXT_PLAIN,
                         .is_expected = parser->format->has_rows_option};
    if (!xml_is_blank(value.text)) {
        if (!spell_path(parser, tokenizer->open.count + 1))
            return;
        value.path = buffer_text(&parser->value_path);
    } else if ((xml_closed(tokenizer)->mark & MARK_IS_NIL) != 0) {
        value.text = (rowmill_text){NULL, 0};
    }
    xml_reader_check(&parser->reader, context_take_value(parser->context, &value));
}

void xml_leave_outer_element(xml_parser *parser)
{
    const xml_tokenizer *tokenizer = &parser->reader.tokenizer;
    if ((xml_closed(tokenizer)->mark & MARK_AWAITS_TEXT) != 0)
        give_text_to_context(parser);
    else if (!xml_is_blank(tokenizer->text.value))
        xml_leave_out_text(&parser->reader, tokenizer->open.count + 1);
    if (parser->context == NULL)
        return;
    context_leave(parser->context);
    xml_forget_children(&parser->sibling_counts, tokenizer->open.count + 1);
}

bool xml_save_context(const xml_parser *parser, byte_buffer *state)
{
    return state_put_text(state, buffer_text(&parser->sibling_counts)) &&
           context_save(parser->context, state);
}

rowmill_status xml_load_context(xml_parser *parser, rowmill_text state)
{
    const rowmill_text counts = state_take_text(&state);
    parser->sibling_counts.size = 0;
    return buffer_append(&parser->sibling_counts, counts.data, counts.size)
               ? context_load(parser->context, state)
               : ROWMILL_OUT_OF_MEMORY;
}
