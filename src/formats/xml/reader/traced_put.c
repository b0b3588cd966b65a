/* Reads whole elements for the slow path, to skip them, keep their source or join their text. */
#include "formats/xml/reader/traced_put.h"

#include <assert.h>

#include "formats/xml/tokenizer/characters.h"
#include "formats/xml/tokenizer/decode.h"
#include "formats/xml/tokenizer/fault.h"
#include "formats/xml/tokenizer/namespaces.h"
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

void xml_note_mark(xml_reader *reader)
{
    const xml_tokenizer *tokenizer = &reader->tokenizer;
    /* The fast path would tokenize the element without the prefixes that are declared around it. */
    if (reader->learner.is_tracing &&
        xml_declares_prefixes(tokenizer, reader->row_depth - 1,
                              xml_innermost(tokenizer)->outer_bindings))
        xml_do_not_learn(reader);
    if (reader->learner.is_tracing)
        xml_learner_note(
            &reader->learner,
            (xml_step){.type = EFFECT_OWN, .action = ACTION_MARK, .place = tokenizer->tag});
}

void xml_note_marked_put(xml_reader *reader, xml_action action, column *field, const char *content)
{
    const xml_tokenizer *tokenizer = &reader->tokenizer;
    xml_note_action(reader, action, field, tokenizer->open.count + 1 - reader->row_depth);
    if (reader->learner.is_tracing && tokenizer->at != content)
        xml_learner_note(&reader->learner, (xml_step){field, text_between(content, tokenizer->tag),
                                                      .type = USE_SKIP, .is_content = true});
}

xml_token xml_put_whole_source(xml_reader *reader, column *field)
{
    const xml_tokenizer *tokenizer = &reader->tokenizer;
    const char *start = tokenizer->tag;
    const char *content = tokenizer->at;
    xml_note_mark(reader);
    skip_attributes(reader);
    bool was_tracing = xml_pause_trace(reader);
    xml_token token = xml_skip_element(reader);
    if (token != XML_END)
        return token;
    builder_put_text(reader->builder, field, text_between(start, tokenizer->at), TEXT_SOURCE);
    reader->learner.is_tracing = was_tracing;
    xml_note_marked_put(reader, ACTION_PUT_SOURCE, field, content);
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
