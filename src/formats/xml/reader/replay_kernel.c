/* The fast path alternates between two steps. It matches the next gap against the edges of the
 * current state, and then scans one value into the column that the matching edge names. The slow
 * path has already checked those same bytes in that same state, so no tag is tokenized here.
 *
 * Anything unexpected is a miss, which aborts the row. The fast path reports no syntax errors: the
 * slow path finds them when it reads the row again.
 *
 * While the filter rejects most rows, each is first skimmed: its gaps and values are checked in the
 * same way, but no row is opened and only the filter sees a value.
 *
 * Each take_ function reads the value at `at`, and returns its end, or NULL for a miss. */
#include "formats/xml/reader/replay_kernel.h"

#include "adapter/predict_match.h"
#include "adapter/stop_map.h"
#include "formats/xml/reader/own_effects_kernel.h"
#include "formats/xml/tokenizer/characters.h"
#include "formats/xml/tokenizer/decode.h"
#include "formats/xml/tokenizer/text_simd.h"
#include "formats/xml/tokenizer/tokenizer.h"
#include "formats/xml/tokenizer/tokenizer_kernel.h"

/* Text is the value of a leaf only if an end tag follows it. */
HOT_INLINE bool ends_value(const char *at, bool in_attribute, char quote)
{
    return in_attribute ? *at == quote : memcmp(at, "</", 2) == 0;
}

static const char *take_any_value(xml_reader *reader, column *field, const char *at, char quote,
                                  bool puts_empty)
{
    xml_text text;
    const char *end = KERNEL(xml_read_any_text)(&reader->tokenizer, at, quote, &text);
    if (end == NULL || !ends_value(end, quote != IN_CONTENT, quote))
        return NULL;
    if (puts_empty || text.value.size > 0)
        builder_put_text(reader->builder, field, text.value, TEXT_PLAIN);
    return end;
}

/* Decodes a value straight into its column. This works only if the value needs no decoding beyond
 * the references in XML_ESCAPES. */
HOT_INLINE const char *take_escaped_value(column *field, const char *at, const char *limit,
                                          bool in_attribute, char quote)
{
    if (!column_is_wanted(field)) {
        const char *end = xml_skip_escapes(at, limit, in_attribute, quote);
        return ends_value(end, in_attribute, quote) ? end : NULL;
    }
    xml_output out = {0};
    out.data = builder_borrow_unchecked_text(field, TEXT_PLAIN, &out.room);
    if (out.data == NULL)
        return NULL;
    const char *end = xml_unescape(at, limit, in_attribute, quote, &out);
    if (UNLIKELY(!ends_value(end, in_attribute, quote) ||
                 !builder_may_commit_text(field, (rowmill_text){out.data, out.size})))
        return NULL;
    builder_commit_text(field, out.size);
    return end;
}

/* This is kept out of line so that the loop over gaps keeps its variables in registers. */
static __attribute__((noinline)) const char *take_value_with_stops(xml_reader *reader,
                                                                   column *field, const char *at,
                                                                   char quote, bool puts_empty)
{
    const char *limit = reader->tokenizer.end;
    const char *end = quote == IN_CONTENT ? take_escaped_value(field, at, limit, false, IN_CONTENT)
                                          : take_escaped_value(field, at, limit, true, quote);
    return end != NULL ? end : take_any_value(reader, field, at, quote, puts_empty);
}

HOT_INLINE const char *take_text(xml_reader *reader, column *field, put_route route, const char *at,
                                 bool in_attribute, char quote, bool puts_empty)
{
    const char *end = xml_find_stop(at, reader->tokenizer.end, in_attribute, quote);
    if (UNLIKELY(!ends_value(end, in_attribute, quote)))
        return take_value_with_stops(reader, field, at, quote, puts_empty);
    if (LIKELY(puts_empty) || end != at)
        builder_put_text_by(reader->builder, field, route, text_between(at, end), TEXT_PLAIN);
    return end;
}

/* No fast parser accepts a byte that needs decoding, so only the value's end has to be found. */
HOT_INLINE const char *take_typed_value(column *field, put_route route, const char *at,
                                        bool in_attribute, char quote)
{
    uint32_t ends = simd32_equal(simd32_load(at), (char)(in_attribute ? quote : '<'));
    if (UNLIKELY(ends == 0))
        return NULL;
    const char *end = at + lowest_bit(ends);
    return LIKELY((in_attribute || end[1] == '/') &&
                  column_put_fast(field, route, text_between(at, end), TEXT_PLAIN))
               ? end
               : NULL;
}

/* Each case passes its route as a constant, so that the inlined code is specialized for it. */
HOT_INLINE const char *take_value(xml_reader *reader, column *field, const char *at,
                                  bool in_attribute, char quote, bool puts_empty)
{
    const char *end = NULL;
    switch ((put_route)field->route) {
    case ROUTE_TEXT:
        return take_text(reader, field, ROUTE_TEXT, at, in_attribute, quote, puts_empty);
    case ROUTE_SKIP:
        return take_text(reader, field, ROUTE_SKIP, at, in_attribute, quote, puts_empty);
    case ROUTE_BUFFER:
        return take_text(reader, field, ROUTE_BUFFER, at, in_attribute, quote, puts_empty);
    case ROUTE_INT64:
        end = take_typed_value(field, ROUTE_INT64, at, in_attribute, quote);
        break;
    case ROUTE_FLOAT64:
        end = take_typed_value(field, ROUTE_FLOAT64, at, in_attribute, quote);
        break;
    case ROUTE_TIMESTAMP:
        end = take_typed_value(field, ROUTE_TIMESTAMP, at, in_attribute, quote);
        break;
    case ROUTE_DATE:
        end = take_typed_value(field, ROUTE_DATE, at, in_attribute, quote);
        break;
    case ROUTE_BOOL:
        end = take_typed_value(field, ROUTE_BOOL, at, in_attribute, quote);
        break;
    default:
        break;
    }
    return LIKELY(end != NULL)
               ? end
               : take_text(reader, field, ROUTE_GENERAL, at, in_attribute, quote, puts_empty);
}

/* Attributes have too many stops for a map of them to pay. */
enum { CONTENT_STOPS, STOP_KINDS };

HOT_INLINE uint64_t classify_stops(simd64 bytes, size_t kind)
{
    (void)kind;
    return XML_STOPS(64, bytes, false, IN_CONTENT);
}

static __attribute__((noinline)) void move_map(stop_map *map, const char *at)
{
    stop_map_move(map, at, STOP_KINDS, classify_stops);
}

static __attribute__((noinline)) const char *skim_value_with_stops(xml_reader *reader,
                                                                   column *field, const char *at,
                                                                   char quote, bool puts_empty)
{
    if (!column_is_watched(field))
        return take_value_with_stops(reader, &reader->learner.discard_column, at, quote, false);
    xml_text text;
    const char *end = KERNEL(xml_read_any_text)(&reader->tokenizer, at, quote, &text);
    if (end == NULL || !ends_value(end, quote != IN_CONTENT, quote))
        return NULL;
    bool is_put = puts_empty || text.value.size > 0;
    return !is_put || builder_skim_text(reader->builder, field, text.value, TEXT_PLAIN) ? end
                                                                                        : NULL;
}

/* This is take_value for a skimmed row. */
HOT_INLINE const char *skim_value(xml_reader *reader, stop_map *map, column *field, const char *at,
                                  bool in_attribute, char quote, bool puts_empty)
{
    const char *end = in_attribute ? xml_find_stop(at, reader->tokenizer.end, true, quote)
                                   : stop_map_find(map, CONTENT_STOPS, at, move_map);
    if (UNLIKELY(!ends_value(end, in_attribute, quote)))
        return skim_value_with_stops(reader, field, at, quote, puts_empty);
    if (LIKELY(!column_is_watched(field)) || (!puts_empty && end == at))
        return end;
    return builder_skim_text(reader->builder, field, text_between(at, end), TEXT_PLAIN) ? end
                                                                                        : NULL;
}

/* The next three functions skim a row if they have a `map`, and otherwise fill the open row. */

HOT_INLINE const char *replay_value(xml_reader *reader, stop_map *map, column *field,
                                    const char *at, bool in_attribute, char quote, bool puts_empty)
{
    return map != NULL ? skim_value(reader, map, field, at, in_attribute, quote, puts_empty)
                       : take_value(reader, field, at, in_attribute, quote, puts_empty);
}

/* It returns as xml_apply_own_effects does. */
HOT_INLINE const char *replay_effects(xml_reader *reader, const stop_map *map, const gap_edge *edge,
                                      const char *gap)
{
    gap_halt halt;
    if (map == NULL && UNLIKELY(!gap_apply(edge, reader->sink, gap, &halt)))
        return halt.effect->type == EFFECT_OWN
                   ? KERNEL(xml_apply_own_effects)(reader, edge, halt.effect, gap)
                   : NULL;
    for (size_t i = 0; map != NULL && i < edge->effect_count; i++)
        if (!gap_skim_one(&edge->effects[i], reader->builder, gap))
            return NULL;
    return gap + edge->size;
}

/* Reads the row whose first gap has matched `edge`. Returns its end, or NULL for a miss. */
HOT_INLINE const char *replay_row(xml_reader *reader, stop_map *map, const gap_edge *edge,
                                  const char *at)
{
    uint64_t attributes = 0; /* A bit for each attribute number seen in the latest tag. */
    do {
        const char *gap_end = at + edge->size;
        if (edge->effect_count == 0)
            at = gap_end;
        else if (UNLIKELY((at = replay_effects(reader, map, edge, at)) == NULL))
            return NULL;
        unsigned value_class = edge->value_class;
        column *field = edge->field;
        if (value_class <= CLASS_TEXT_UNLESS_EMPTY) {
            at = replay_value(reader, map, field, at, false, IN_CONTENT, value_class == CLASS_TEXT);
        } else if (value_class != CLASS_ROW_END) {
            uint64_t bit = (uint64_t)1 << (value_class & CLASS_ATTRIBUTE_NUMBER);
            attributes = (value_class & CLASS_FIRST_ATTRIBUTE) != 0 ? 0 : attributes;
            if (UNLIKELY((attributes & bit) != 0))
                return NULL;
            attributes |= bit;
            at = replay_value(reader, map, field, at, true, gap_end[-1], true);
        } else {
            return at;
        }
    } while (LIKELY(at != NULL && (edge = gap_match(edge->next, at)) != NULL));
    return NULL;
}

/* Returns the end of the row at `at` if the filter rejects it, or NULL if it must be read in full.
 */
HOT_INLINE const char *skim_row(xml_reader *reader, stop_map *map, gap_state *first, const char *at)
{
    const gap_edge *edge = gap_match(first, at);
    if (edge == NULL || !sink_begin_skim(reader->sink, at) ||
        (reader->has_tag &&
         !builder_skim_text(reader->builder, reader->tag_field, reader->tag, TEXT_PLAIN)))
        return NULL;
    const char *end = replay_row(reader, map, edge, at);
    return end != NULL && sink_end_skim(reader->sink, at, end) ? end : NULL;
}

/* Moves `next` past the rows that the filter rejects, and returns their number. */
static __attribute__((noinline)) size_t skim_rows(xml_reader *reader, gap_state *first,
                                                  bool and_siblings, xml_checkpoint *next)
{
    xml_tokenizer *tokenizer = &reader->tokenizer;
    stop_map map;
    stop_map_init(&map, tokenizer->end);
    size_t rows = 0;
    do {
        const char *end = skim_row(reader, &map, first, next->at);
        xml_release_text(tokenizer);
        if (end == NULL)
            break;
        rows++;
        next->at = xml_skip_spaces(end);
        next->growth = tokenizer->growth;
    } while (and_siblings && reader->builder->row_filter.prefilters);
    tokenizer->growth = next->growth;
    return rows;
}

/* The first row's element stays on the tokenizer's stack throughout, because decoding text requires
 * an open element. */
size_t KERNEL(xml_replay_rows)(xml_reader *reader, gap_state *first, bool and_siblings)
{
    xml_tokenizer *tokenizer = &reader->tokenizer;
    rowmill_sink *sink = reader->sink;
    xml_checkpoint next = xml_before_tag(tokenizer);
    tokenizer->growth = next.growth;
    size_t rows = 0;
    do {
        predictor_check_shape(&reader->learner.gap_predictor, reader->builder);
        if (UNLIKELY(reader->builder->row_filter.prefilters)) {
            rows += skim_rows(reader, first, and_siblings, &next);
            if (rows > 0 && !and_siblings)
                break;
        }
        const gap_edge *edge = gap_match(first, next.at);
        if (UNLIKELY(edge == NULL))
            break;
        if (UNLIKELY(!sink_begin_row(sink, next.at))) {
            reader->has_stopped = true;
            break;
        }
        xml_put_tag(reader);
        const char *end = replay_row(reader, NULL, edge, next.at);
        if (UNLIKELY(end == NULL)) {
            sink_abort_row(sink);
            reader->missed_row = next.at;
            break;
        }
        rows++;
        next.at = xml_skip_spaces(end);
        next.growth = tokenizer->growth;
        rowmill_status status = sink_end_row(sink, end);
        if (UNLIKELY(status != ROWMILL_OK) && !xml_reader_check(reader, status))
            break;
        xml_release_text(tokenizer);
    } while (and_siblings);
    /* The slow path finds such an error again, unless the row is malformed. */
    builder_forget_plan_error(reader->builder);
    xml_rewind(tokenizer, next);
    return rows;
}
