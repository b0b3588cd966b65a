/* How a dialect's `read_row` fills the row, so that the reader can learn to do the same.
 *
 * Each attribute value and leaf text is either handed to one of these calls, in the order of the
 * source, or becomes literal bytes of a gap. What the dialect does may rest only on element and
 * attribute names, on literal attributes of the open elements, and on the column it last named.
 * Whenever it does anything else, such as warn or call the builder, it calls xml_do_not_learn. */
#ifndef FORMATS_XML_RECORD_H
#define FORMATS_XML_RECORD_H

#include "formats/xml/reader.h"

HOT_INLINE void xml_do_not_learn(xml_reader *reader)
{
    reader->learner.is_tracing = false;
}

HOT_INLINE void xml_note_effect(xml_reader *reader, effect_type type, column *field)
{
    if (UNLIKELY(reader->learner.is_tracing))
        xml_learner_note(&reader->learner, (xml_step){field, {NULL, 0}, (uint8_t)type});
}

/* `text` is an attribute's, or a leaf's. With USE_SKIP, `field` may be NULL. */
HOT_INLINE void xml_use(xml_reader *reader, column *field, const xml_text *text, value_use use)
{
    bool puts = use == USE_PUT || (use == USE_PUT_UNLESS_EMPTY && text->value.size > 0);
    if (puts)
        builder_put_text(reader->builder, field, text->value, TEXT_PLAIN);
    if (LIKELY(!reader->learner.is_tracing))
        return;
    if (text->source.data != NULL)
        xml_learner_note(&reader->learner, (xml_step){field, text->source, (uint8_t)use});
    else if (puts)
        xml_note_effect(reader, EFFECT_PUT_EMPTY, field);
}

HOT_INLINE void xml_put_null(xml_reader *reader, column *field)
{
    builder_put_null(reader->builder, field);
    xml_note_effect(reader, EFFECT_PUT_NULL, field);
}

/* As builder_open_struct. */
HOT_INLINE bool xml_open_struct(xml_reader *reader, column *field)
{
    xml_note_effect(reader, EFFECT_OPEN_STRUCT, field);
    return builder_open_struct(reader->builder, field);
}

HOT_INLINE void xml_close_struct(xml_reader *reader, column *field)
{
    xml_note_effect(reader, EFFECT_CLOSE_STRUCT, field);
    builder_close_struct(reader->builder, field);
}

/* An xml_element_reader that only checks the element. */
xml_token xml_skip_element(xml_reader *reader);

/* Reads on to the end of the innermost open element, and gives all the text on the way, in order.
 * `lost_attributes` is set if a tag on the way has any. Returns as an xml_element_reader does. */
xml_token xml_gather_text(xml_reader *reader, xml_text *text, bool *lost_attributes);

/* Goes back to the start tag at `start`, even from past its element's end, and reads it again. */
HOT_INLINE xml_token xml_reopen(xml_reader *reader, xml_place start)
{
    xml_rewind(&reader->tokens, start);
    return xml_next(&reader->tokens);
}

/* As xml_gather_text, for the element at `start`, which has been read before. */
xml_token xml_regather_text(xml_reader *reader, xml_place start, xml_text *text,
                            bool *lost_attributes);

#endif
