/* Some content is too irregular to be predicted: a pivoted element's field depends on its key, and
 * raw or mixed content may hold any tags. Its surroundings still are predicted. The edge before it
 * skips a value, and ends with an effect that reads that value first.
 *
 * Like the rest of the fast path, nothing here adds a column, warns or reports an error. Whatever
 * would is a miss. */
#include "formats/xml/reader/own_effects_kernel.h"

#include "adapter/predict_match.h"
#include "formats/xml/reader/traced_put.h"
#include "formats/xml/tokenizer/namespaces.h"
#include "formats/xml/tokenizer/text_simd.h"

HOT_INLINE const char *read_part(xml_tokenizer *tokenizer, const char *at, bool in_attribute,
                                 rowmill_text *part)
{
    char quote = (char)(in_attribute ? at[-1] : IN_CONTENT);
    const char *end = xml_find_stop(at, tokenizer->end, in_attribute, quote);
    xml_text text = {.value = text_between(at, end)};
    if (UNLIKELY(in_attribute ? *end != quote : memcmp(end, "</", 2) != 0))
        end = KERNEL(xml_read_any_text)(tokenizer, at, quote, &text);
    *part = text.value;
    return end;
}

/* Tokenizes the start tag of the marked element. Its ancestors within the row are stood in for, so
 * that `max_depth` holds. The tokenizer has the prefixes of the first row that is being replayed,
 * so that row must have declared none. */
static bool reopen_marked(xml_reader *reader, size_t depth_in_row)
{
    xml_tokenizer *tokenizer = &reader->tokenizer;
    if (xml_declares_prefixes(tokenizer, tokenizer->open.count - 1, tokenizer->bindings.count))
        return false;
    xml_rewind(tokenizer, reader->marked);
    for (size_t depth = 1; depth < depth_in_row; depth++)
        if (!xml_push(tokenizer, TEXT("")))
            return false;
    return xml_next(tokenizer) == XML_START;
}

/* Returns to the row's depth, and returns `end`. */
static const char *leave_marked(xml_reader *reader, const char *end)
{
    xml_tokenizer *tokenizer = &reader->tokenizer;
    xml_rewind(tokenizer, (xml_checkpoint){tokenizer->at, reader->marked.depth, tokenizer->growth});
    return end;
}

static const char *put_source(xml_reader *reader, const gap_effect *effect, const char *at)
{
    const xml_tokenizer *tokenizer = &reader->tokenizer;
    if (!reopen_marked(reader, effect->detail))
        return leave_marked(reader, NULL);
    bool is_empty = tokenizer->is_empty;
    if (xml_skip_element(reader) != XML_END)
        return leave_marked(reader, NULL);
    builder_put_text(reader->builder, effect->field, text_between(reader->marked.at, tokenizer->at),
                     TEXT_SOURCE);
    return leave_marked(reader, is_empty ? at : tokenizer->tag);
}

static const char *put_mixed(xml_reader *reader, const gap_effect *effect, const char *at)
{
    const xml_tokenizer *tokenizer = &reader->tokenizer;
    column *field = effect->field;
    const char *end = xml_find_stop(at, tokenizer->end, false, IN_CONTENT);
    xml_text text = {.value = text_between(at, end)};
    if (memcmp(end, "</", 2) != 0) {
        const column *element = field->key.role == ROLE_TEXT ? field->parent : field;
        bool lost_attributes = false;
        bool is_read = reopen_marked(reader, effect->detail) &&
                       xml_gather_text(reader, &text, &lost_attributes) == XML_END &&
                       !(lost_attributes && xml_asks_for_text(element));
        if ((end = leave_marked(reader, is_read ? tokenizer->tag : NULL)) == NULL)
            return NULL;
    }
    builder_put_text(reader->builder, field, text.value, TEXT_PLAIN);
    return end;
}

HOT_INLINE const char *apply_own_effect(xml_reader *reader, const gap_edge *edge,
                                        const gap_effect *effect, const char *gap)
{
    xml_tokenizer *tokenizer = &reader->tokenizer;
    const char *at = gap + edge->size;
    switch ((xml_action)effect->action) {
    case ACTION_MARK:
        reader->marked =
            (xml_checkpoint){gap + effect->offset, tokenizer->open.count, tokenizer->growth};
        return at;
    case ACTION_PUT_SOURCE:
        return put_source(reader, effect, at);
    case ACTION_PUT_MIXED:
        return put_mixed(reader, effect, at);
    case ACTION_READ_KEY:
    case ACTION_READ_VALUE: {
        rowmill_text *part =
            effect->action == ACTION_READ_KEY ? &reader->pair.key : &reader->pair.value;
        return edge->value_class >= CLASS_ATTRIBUTE ? read_part(tokenizer, at, true, part)
                                                    : read_part(tokenizer, at, false, part);
    }
    case ACTION_SET_EMPTY_VALUE:
    case ACTION_SET_NULL_VALUE:
        reader->pair.value = (rowmill_text){effect->action == ACTION_SET_NULL_VALUE ? NULL : at, 0};
        return at;
    case ACTION_PUT_PAIR:
        return reader->handler->put_pair(reader, effect->field, effect->detail) ? at : NULL;
    }
    __builtin_unreachable();
}

const char *KERNEL(xml_apply_own_effects)(xml_reader *reader, const gap_edge *edge,
                                          const gap_effect *first, const char *gap)
{
    const gap_effect *end = edge->effects + edge->effect_count;
    const char *at = gap + edge->size;
    for (const gap_effect *effect = first; effect != end && at != NULL; effect++) {
        rowmill_status unused;
        if (effect->type == EFFECT_OWN)
            at = apply_own_effect(reader, edge, effect, gap);
        else if (!gap_apply_one(effect, reader->sink, gap, &unused))
            return NULL;
    }
    return at;
}
