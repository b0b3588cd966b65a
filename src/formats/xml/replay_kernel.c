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

static const char *take_any_value(xml_reader *reader, column *field, const char *at, char quote,
                                  bool puts_empty)
{
    xml_text text;
    const char *end = KERNEL(xml_read_any_text)(&reader->tokens, at, quote, &text);
    if (end == NULL || !ends_value(end, quote != IN_CONTENT, quote))
        return NULL;
    if (puts_empty || text.value.size > 0)
        builder_put_text(reader->builder, field, text.value, TEXT_PLAIN);
    return end;
}

/* Takes only a value with no stops but common references, and decodes it straight into its column.
 */
HOT_INLINE const char *take_escaped_value(column *field, const char *at, const char *limit,
                                          bool in_attribute, char quote)
{
    if (!column_is_wanted(field)) {
        const char *end = xml_unescape(at, limit, in_attribute, quote, NULL);
        return ends_value(end, in_attribute, quote) ? end : NULL;
    }
    xml_output out = {0};
    out.data = builder_borrow_text(field, TEXT_PLAIN, &out.room);
    if (out.data == NULL)
        return NULL;
    const char *end = xml_unescape(at, limit, in_attribute, quote, &out);
    if (UNLIKELY(!ends_value(end, in_attribute, quote)))
        return NULL;
    builder_commit_text(field, out.size);
    return end;
}

/* Out of line, so that the loop over gaps keeps its registers. */
static __attribute__((noinline)) const char *take_value_with_stops(xml_reader *reader,
                                                                   column *field, const char *at,
                                                                   char quote, bool puts_empty)
{
    const char *limit = reader->tokens.end;
    const char *end = quote == IN_CONTENT ? take_escaped_value(field, at, limit, false, IN_CONTENT)
                                          : take_escaped_value(field, at, limit, true, quote);
    return end != NULL ? end : take_any_value(reader, field, at, quote, puts_empty);
}

HOT_INLINE const char *take_value(xml_reader *reader, column *field, const char *at,
                                  bool in_attribute, char quote, bool puts_empty)
{
    const char *end = xml_find_stop(at, reader->tokens.end, in_attribute, quote);
    if (UNLIKELY(!ends_value(end, in_attribute, quote)))
        return take_value_with_stops(reader, field, at, quote, puts_empty);
    if (LIKELY(puts_empty) || end != at)
        builder_put_text(reader->builder, field, text_between(at, end), TEXT_PLAIN);
    return end;
}

/* Fills the open row, whose first gap `edge` has matched; or only checks it, unless `puts`. Returns
 * its end, or NULL for a miss. */
HOT_INLINE const char *replay_row(xml_reader *reader, const gap_edge *edge, const char *at,
                                  bool puts)
{
    uint64_t attributes = 0; /* Those of the latest tag, by number. */
    do {
        gap_halt halt;
        if (puts && edge->effect_count > 0 && UNLIKELY(!gap_apply(edge, reader->sink, at, &halt)))
            return NULL;
        at += edge->size;
        unsigned value_class = edge->value_class;
        column *field = puts ? edge->field : &reader->learner.nowhere;
        if (value_class <= CLASS_TEXT_UNLESS_EMPTY) {
            at = take_value(reader, field, at, false, IN_CONTENT, value_class == CLASS_TEXT);
        } else if (value_class != CLASS_ROW_END) {
            uint64_t bit = (uint64_t)1 << (value_class & CLASS_ATTRIBUTE_NUMBER);
            attributes = (value_class & CLASS_FIRST_ATTRIBUTE) != 0 ? 0 : attributes;
            if (UNLIKELY((attributes & bit) != 0))
                return NULL;
            attributes |= bit;
            at = take_value(reader, field, at, true, at[-1], true);
        } else {
            return at;
        }
    } while (LIKELY(at != NULL && (edge = gap_match(edge->next, at)) != NULL));
    return NULL;
}

static __attribute__((noinline)) bool is_predicted(xml_reader *reader, gap_state *first,
                                                   const char *at)
{
    uint64_t growth = reader->tokens.growth;
    const gap_edge *edge = gap_match(first, at);
    bool hits = edge != NULL && replay_row(reader, edge, at, false) != NULL;
    reader->tokens.growth = growth;
    return hits;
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
        if (UNLIKELY(sink->forgives) && !is_predicted(reader, first, next.at))
            break;
        const gap_edge *edge = gap_match(first, next.at);
        if (UNLIKELY(edge == NULL))
            break;
        if (UNLIKELY(!sink_begin_row(sink, next.at))) {
            reader->has_stopped = true;
            break;
        }
        xml_put_tag(reader);
        const char *end = replay_row(reader, edge, next.at, true);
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
