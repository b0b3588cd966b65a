/* Reads whole elements for the slow path, either to skip them or to join their text. */
#include "formats/xml/reader/traced_put.h"

#include <assert.h>

#include "formats/xml/tokenizer/characters.h"
#include "formats/xml/tokenizer/decode.h"
#include "formats/xml/tokenizer/fault.h"
#include "formats/xml/tokenizer/tokenizer.h"

/* Skipped values go into the trace too. Otherwise they would become part of a gap, and only rows
 * with the same values would match it. */
static void skip_attributes(xml_reader *reader)
{
    const xml_tokenizer *tokenizer = &reader->tokenizer;
    for (size_t i = 0; reader->learner.is_tracing && i < tokenizer->attributes.count; i++)
        xml_use_value(reader, NULL, &tokenizer->attributes.items[i].text, USE_SKIP);
}

xml_token xml_skip_element(xml_reader *reader)
{
    assert(reader->tokenizer.open.count > 0 && !reader->tokenizer.only_checks);
    xml_tokenizer *tokenizer = &reader->tokenizer;
    size_t depth = tokenizer->open.count;
    xml_token token = XML_START;
    tokenizer->only_checks = true;
    while (token == XML_START || (token == XML_END && tokenizer->open.count >= depth)) {
        bool follows_start = token == XML_START;
        if (follows_start)
            skip_attributes(reader);
        token = xml_next(tokenizer);
        if (token == XML_END && follows_start)
            xml_use_value(reader, NULL, &tokenizer->text, USE_SKIP);
        else if (reader->learner.is_tracing && (token == XML_START || token == XML_END) &&
                 !xml_is_blank(tokenizer->text.source))
            xml_do_not_learn(reader);
    }
    tokenizer->only_checks = false;
    return token;
}

xml_token xml_gather_text(xml_reader *reader, xml_text *text, bool *lost_attributes)
{
    xml_tokenizer *tokenizer = &reader->tokenizer;
    size_t depth = tokenizer->open.count;
    xml_token token = xml_next(tokenizer);
    *text = tokenizer->text;
    if (token != XML_START)
        return token;

    xml_do_not_learn(reader);
    byte_buffer *gathered = &reader->gathered;
    gathered->size = 0;
    for (; token == XML_START || token == XML_END; token = xml_next(tokenizer)) {
        *lost_attributes |= token == XML_START && tokenizer->attributes.count > 0;
        if (!buffer_append(gathered, tokenizer->text.value.data, tokenizer->text.value.size))
            return xml_fail_for_memory(tokenizer);
        if (tokenizer->open.count < depth) {
            text->source = text_between(text->source.data, tokenizer->tag);
            return xml_keep_text(tokenizer, gathered, &text->value) ? XML_END : XML_FAULT;
        }
    }
    return token;
}

xml_token xml_regather_text(xml_reader *reader, xml_checkpoint start, xml_text *text,
                            bool *lost_attributes)
{
    xml_token token = xml_reopen(reader, start);
    return token == XML_START ? xml_gather_text(reader, text, lost_attributes) : token;
}
