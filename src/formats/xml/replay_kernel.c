/* Takes rows by following what the learner has recorded. */
#include "adapter/predict_match.h"
#include "formats/xml/reader.h"
#include "formats/xml/scan.h"

size_t KERNEL(xml_match_gap)(gap_state *state, const char *at)
{
    const gap_edge *edge = gap_match(state, at);
    return edge != NULL ? edge->size : 0;
}

/* Text before anything but an end tag is no leaf's. */
HOT_INLINE bool ends_value(const char *at, bool in_attribute, char quote)
{
    return in_attribute ? *at == quote : memcmp(at, "</", 2) == 0;
}

/* Each of these takes the value at `at` and returns its end, or NULL for a miss. */

static const char *take_any_value(xml_reader *reader, const gap_edge *edge, const char *at,
                                  char quote)
{
    xml_text text;
    const char *end = KERNEL(xml_read_any_text)(&reader->tokens, at, quote, &text);
    if (end == NULL || !ends_value(end, quote != IN_CONTENT, quote))
        return NULL;
    if (text.value.size > 0 || edge->value_class != CLASS_TEXT_UNLESS_EMPTY)
        builder_put_text(reader->builder, edge->field, text.value, TEXT_PLAIN);
    return end;
}

HOT_INLINE const char *take_escaped_value(xml_reader *reader, const gap_edge *edge, const char *at,
                                          bool in_attribute, char quote)
{
    const char *limit = reader->tokens.end;
    xml_output out = {0};
    if (!column_is_wanted(edge->field)) {
        const char *end = xml_unescape(at, limit, in_attribute, quote, NULL);
        if (ends_value(end, in_attribute, quote))
            return end;
    } else if ((out.data = builder_borrow_text(edge->field, TEXT_PLAIN, &out.room)) != NULL) {
        const char *end = xml_unescape(at, limit, in_attribute, quote, &out);
        if (LIKELY(ends_value(end, in_attribute, quote))) {
            builder_commit_text(edge->field, out.size);
            return end;
        }
    }
    return take_any_value(reader, edge, at, quote);
}

/* Out of line, so that the loop over gaps keeps its registers. */
static __attribute__((noinline)) const char *
take_value_with_stops(xml_reader *reader, const gap_edge *edge, const char *at, char quote)
{
    return quote == IN_CONTENT ? take_escaped_value(reader, edge, at, false, IN_CONTENT)
                               : take_escaped_value(reader, edge, at, true, quote);
}

HOT_INLINE const char *take_value(xml_reader *reader, const gap_edge *edge, const char *at,
                                  bool in_attribute, char quote)
{
    const char *end = xml_find_stop(at, reader->tokens.end, in_attribute, quote);
    if (UNLIKELY(!ends_value(end, in_attribute, quote)))
        return take_value_with_stops(reader, edge, at, quote);
    if (in_attribute || LIKELY(edge->value_class == CLASS_TEXT) || end != at)
        builder_put_text(reader->builder, edge->field, text_between(at, end), TEXT_PLAIN);
    return end;
}

/* Fills the open row, whose first gap `edge` has matched. Returns its end, or NULL for a miss. */
HOT_INLINE const char *replay_row(xml_reader *reader, const gap_edge *edge, const char *at)
{
    uint64_t attributes = 0; /* Those of the latest tag, by number. */
    do {
        gap_halt halt;
        if (edge->effect_count > 0 && UNLIKELY(!gap_apply(edge, reader->sink, at, &halt)))
            return NULL;
        at += edge->size;
        unsigned value_class = edge->value_class;
        if (value_class <= CLASS_TEXT_UNLESS_EMPTY) {
            at = take_value(reader, edge, at, false, IN_CONTENT);
        } else if (value_class != CLASS_ROW_END) {
            uint64_t bit = (uint64_t)1 << (value_class & CLASS_ATTRIBUTE_NUMBER);
            attributes = (value_class & CLASS_FIRST_ATTRIBUTE) != 0 ? 0 : attributes;
            if (UNLIKELY((attributes & bit) != 0))
                return NULL;
            attributes |= bit;
            at = take_value(reader, edge, at, true, at[-1]);
        } else {
            return at;
        }
    } while (LIKELY(at != NULL && (edge = gap_match(edge->next, at)) != NULL));
    return NULL;
}

/* The first row's element stays open throughout, so that text is read as being inside one. */
size_t KERNEL(xml_replay_rows)(xml_reader *reader, gap_state *first, bool and_siblings)
{
    xml_tokenizer *tokens = &reader->tokens;
    rowmill_sink *sink = reader->sink;
    xml_place next = xml_before_tag(tokens);
    tokens->growth = next.growth;
    size_t rows = 0;
    do {
        predictor_check_shape(&reader->learner.gaps, reader->builder);
        const gap_edge *edge = gap_match(first, next.at);
        if (UNLIKELY(edge == NULL))
            break;
        if (UNLIKELY(!sink_begin_row(sink, next.at))) {
            reader->has_stopped = true;
            break;
        }
        xml_put_tag(reader);
        const char *end = replay_row(reader, edge, next.at);
        if (UNLIKELY(end == NULL)) {
            sink_abort_row(sink);
            reader->missed = next.at;
            break;
        }
        rows++;
        next.at = xml_skip_spaces(end);
        next.growth = tokens->growth;
        rowmill_status status = sink_end_row(sink, end);
        if (UNLIKELY(status != ROWMILL_OK) && !xml_reader_check(reader, status))
            break;
        xml_release_text(tokens);
    } while (and_siblings);
    xml_rewind(tokens, next);
    return rows;
}
