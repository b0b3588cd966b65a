/* An adapter's `read_row` fills its row through these functions. They call the builder, and also
 * add each step to the learner's trace, so that the fast path can do the same for later rows.
 *
 * The fast path is correct only if the adapter follows three rules:
 *
 * - It passes attribute values and leaf texts to these functions in source order. Any that it
 *   does not pass become part of a gap, so later rows must match them byte for byte.
 * - Its decisions depend only on the names of elements and attributes, on those attributes of
 *   the open elements that are part of a gap, on the column that it used last, and on what it
 *   has hashed into the learner's `history`.
 * - It may instead leave the content of an element to an xml_action.
 * - Whenever it does anything else, such as warning or calling the builder directly, it calls
 *   xml_do_not_learn. */
#ifndef FORMATS_XML_READER_TRACED_PUT_H
#define FORMATS_XML_READER_TRACED_PUT_H

#include "formats/xml/reader/learner.h"
#include "formats/xml/reader/types.h"
#include "formats/xml/tokenizer/tokenizer.h"
#include "formats/xml/tokenizer/types.h"

/* Abandons the trace of the open row, so that the fast path learns nothing from it. */
HOT_INLINE void xml_do_not_learn(xml_reader *reader)
{
    reader->learner.is_tracing = false;
}

HOT_INLINE void xml_note_effect(xml_reader *reader, effect_type type, column *field)
{
    if (UNLIKELY(reader->learner.is_tracing))
        xml_learner_note(&reader->learner, (xml_step){field, {NULL, 0}, .type = (uint8_t)type});
}

HOT_INLINE void xml_note_action(xml_reader *reader, xml_action action, column *field, size_t detail)
{
    if (detail > UINT8_MAX)
        xml_do_not_learn(reader);
    if (UNLIKELY(reader->learner.is_tracing))
        xml_learner_note(&reader->learner,
                         (xml_step){field, .type = EFFECT_OWN, .action = (uint8_t)action,
                                    .detail = (uint8_t)detail});
}

/* Stops adding to the trace. Set learner.is_tracing to the result to go on with it. */
HOT_INLINE bool xml_pause_trace(xml_reader *reader)
{
    bool was_tracing = reader->learner.is_tracing;
    reader->learner.is_tracing = false;
    return was_tracing;
}

/* Puts or skips the value of an attribute or the text of a leaf. With USE_SKIP, `field` may be
 * NULL. */
HOT_INLINE void xml_use_value(xml_reader *reader, column *field, const xml_text *text,
                              value_use use)
{
    bool puts = use == USE_PUT || (use == USE_PUT_UNLESS_EMPTY && text->value.size > 0);
    if (puts)
        builder_put_text(reader->builder, field, text->value, TEXT_PLAIN);
    if (LIKELY(!reader->learner.is_tracing))
        return;
    if (text->source.data != NULL)
        xml_learner_note(&reader->learner, (xml_step){field, text->source, .type = (uint8_t)use});
    else if (puts)
        xml_note_effect(reader, EFFECT_PUT_EMPTY, field);
}

HOT_INLINE void xml_put_null(xml_reader *reader, column *field)
{
    builder_put_null(reader->builder, field);
    xml_note_effect(reader, EFFECT_PUT_NULL, field);
}

/* Returns what builder_open_struct returns. */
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

/* Notes ACTION_MARK for the element whose start tag is the latest token, before its attributes. */
void xml_note_mark(xml_reader *reader);

/* Notes an action that puts the marked element, which the latest token has closed. Its content
 * starts at `content`. */
void xml_note_marked_put(xml_reader *reader, xml_action action, column *field, const char *content);

/* Puts the element whose start tag is the latest token into `field`, exactly as it is written. */
xml_token xml_put_whole_source(xml_reader *reader, column *field);

/* Whether the element's type is plain text. The scan warns of every other column that has lost its
 * tags. */
HOT_INLINE bool xml_asks_for_text(const column *element)
{
    const column *stored = column_follow_alias(element);
    return stored->declared != NULL ? stored->declared->form == DECLARED_PLAIN : !stored->mixed;
}

/* An xml_element_reader that checks the element and puts nothing. */
xml_token xml_skip_element(xml_reader *reader);

/* Reads to the end of the innermost open element, and joins all the text on the way. Sets
 * `lost_attributes` if a tag on the way has attributes. It returns as an xml_element_reader
 * does. */
xml_token xml_gather_text(xml_reader *reader, xml_text *text, bool *lost_attributes);

/* Rewinds to the start tag at `start` and reads it again. Its element may have been closed
 * already. */
HOT_INLINE xml_token xml_reopen(xml_reader *reader, xml_checkpoint start)
{
    xml_rewind(&reader->tokenizer, start);
    return xml_next(&reader->tokenizer);
}

/* Rewinds to the element at `start`, and calls xml_gather_text on it. */
xml_token xml_regather_text(xml_reader *reader, xml_checkpoint start, xml_text *text,
                            bool *lost_attributes);

#endif
