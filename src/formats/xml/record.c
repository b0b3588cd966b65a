#include "formats/xml/record.h"

static void skip_attributes(xml_reader *reader)
{
    const xml_tokenizer *tokens = &reader->tokens;
    for (size_t i = 0; reader->learner.is_tracing && i < tokens->attributes.count; i++)
        xml_use(reader, NULL, &tokens->attributes.items[i].text, USE_SKIP);
}

xml_token xml_skip_element(xml_reader *reader)
{
    xml_tokenizer *tokens = &reader->tokens;
    size_t depth = tokens->open.count;
    xml_token token = XML_START;
    tokens->only_checks = true;
    while (token == XML_START || (token == XML_END && tokens->open.count >= depth)) {
        bool follows_start = token == XML_START;
        if (follows_start)
            skip_attributes(reader);
        token = xml_next(tokens);
        if (token == XML_END && follows_start)
            xml_use(reader, NULL, &tokens->text, USE_SKIP);
        else if (reader->learner.is_tracing && (token == XML_START || token == XML_END) &&
                 !xml_is_blank(tokens->text.source))
            xml_do_not_learn(reader);
    }
    tokens->only_checks = false;
    return token;
}

xml_token xml_gather_text(xml_reader *reader, xml_text *text, bool *lost_attributes)
{
    xml_tokenizer *tokens = &reader->tokens;
    size_t depth = tokens->open.count;
    xml_token token = xml_next(tokens);
    *text = tokens->text;
    if (token != XML_START)
        return token;

    xml_do_not_learn(reader);
    byte_buffer *gathered = &reader->gathered;
    gathered->size = 0;
    for (; token == XML_START || token == XML_END; token = xml_next(tokens)) {
        *lost_attributes |= token == XML_START && tokens->attributes.count > 0;
        if (!buffer_append(gathered, tokens->text.value.data, tokens->text.value.size))
            return xml_fail_for_memory(tokens);
        if (tokens->open.count < depth) {
            text->source = text_between(text->source.data, tokens->tag);
            return xml_keep_text(tokens, gathered, &text->value) ? XML_END : XML_FAULT;
        }
    }
    return token;
}

xml_token xml_regather_text(xml_reader *reader, xml_place start, xml_text *text,
                            bool *lost_attributes)
{
    xml_token token = xml_reopen(reader, start);
    return token == XML_START ? xml_gather_text(reader, text, lost_attributes) : token;
}
