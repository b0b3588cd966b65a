#include "formats/xml/outer_values.h"

#include "formats/xml/tokenizer/attributes.h"
#include "formats/xml/tokenizer/characters.h"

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
    if (spell_path(parser, depth))
        sink_leave_out_consumed(reader->sink, buffer_text(&parser->value_path), 1,
                                parser->format->has_rows_option);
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

void xml_enter_outer_element(xml_parser *parser)
{
    xml_reader *reader = &parser->reader;
    xml_tokenizer *tokenizer = &reader->tokenizer;
    context_tracker *context = parser->context;
    const attribute_lookup lookup = xml_attribute_lookup(tokenizer);
    if (context != NULL &&
        !xml_reader_check(reader, context_enter(context, tokenizer->name.written, &lookup)))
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
    if (parser->context != NULL)
        context_leave(parser->context);
}
