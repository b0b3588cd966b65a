/* The fast path alternates between matching a predicted gap (see adapter/predict.h) and reading one
 * scalar. A gap runs from the end of one scalar to the first byte of the next:
 *
 *     {"id": 17, "name": "Ann"}\n{"id": 18, ...
 *              ^^^^^^^^^^     ^^^^^^^^^^
 *
 * Each put_* function returns the end of its value, or NULL if it has put nothing. It declines a
 * value that is unusual, malformed or incomplete, and the slow path then takes that value. */
#include "formats/json/fast_path_kernel.h"

#include <assert.h>

#include "adapter/predict_match.h"
#include "adapter/stop_map.h"
#include "formats/json/put_value.h"

/* Returns the mask of quotes, backslashes and control characters. */
HOT_INLINE uint64_t string_stops(simd64 bytes)
{
    static const byte_set MARKS = {MEMBER('"'), MEMBER('\\')};
    return simd64_among(bytes, MARKS, ' ');
}

HOT_INLINE const char *find_string_stop(const char *at)
{
    for (;; at += 64) {
        uint64_t stops = string_stops(simd64_load(at));
        if (LIKELY(stops != 0))
            return at + lowest_bit(stops);
    }
}

HOT_INLINE const char *skip_string(const char *at)
{
    for (at = find_string_stop(at); UNLIKELY(*at != '"'); at = find_string_stop(at)) {
        char decoded[4];
        char *out = decoded;
        if (*at != '\\' || (at = json_decode_escape(at, &out)) == NULL)
            return NULL;
    }
    return at + 1;
}

/* Finds the string's end, decodes it and copies it to `start`, the column's own buffer, in one
 * pass. It declines a string that needs more than `room` bytes. */
HOT_INLINE const char *copy_string(column *field, const char *at, char *start, size_t room)
{
    const char *limit = start + room;
    for (char *out = start;;) {
        simd64 bytes = simd64_load(at);
        simd64_store(out, bytes);
        unsigned plain = first_bit(string_stops(bytes));
        at += plain;
        out += plain;
        if (UNLIKELY(out > limit))
            return NULL;
        if (LIKELY(*at == '"')) {
            builder_commit_text(field, (size_t)(out - start));
            return at + 1;
        }
        if (plain == 64)
            continue;
        do {
            if (*at != '\\' || (at = json_decode_escape(at, &out)) == NULL || out > limit)
                return NULL;
        } while (*at == '\\');
    }
}

/* `at` is just after the opening quote. */
HOT_INLINE const char *put_string(rowmill_builder *builder, column *field, put_route route,
                                  const char *at)
{
    if (route == ROUTE_SKIP)
        return skip_string(at);
    size_t room;
    char *out = column_borrow_text(field, route, TEXT_STRING, &room);
    if (out != NULL)
        return copy_string(field, at, out, room);
    const char *end = find_string_stop(at);
    if (UNLIKELY(*end != '"'))
        return NULL;
    builder_put_text_by(builder, field, route, text_between(at, end), TEXT_STRING);
    return end + 1;
}

/* Returns the end of a number that has no exponent, or NULL. `others` has a bit for each byte from
 * `at` on that is not a digit. A longer number is declined by setting all the higher bits. */
HOT_INLINE const char *find_number_end(const char *at, uint64_t others, bool may_have_point)
{
    unsigned sign = *at == '-';
    /* This clears the bit of a minus sign. */
    others -= sign;
    unsigned size = lowest_bit(others);
    if (UNLIKELY(size == sign || (at[sign] == '0' && size > sign + 1)))
        return NULL;
    if (may_have_point && at[size] == '.') {
        unsigned point = size;
        size = lowest_bit(others & (others - 1));
        if (UNLIKELY(size == point + 1))
            return NULL;
    }
    return LIKELY(json_ends_word(at[size])) ? at + size : NULL;
}

/* Handles numbers of up to 32 bytes. */
HOT_INLINE const char *put_number(rowmill_builder *builder, column *field, put_route route,
                                  const char *at)
{
    simd32 bytes = simd32_load(at);
    uint64_t others = ~(uint64_t)(simd32_below(bytes, '9' + 1) & ~simd32_below(bytes, '0'));
    const char *end = find_number_end(at, others, route != ROUTE_INT64);
    if (LIKELY(end != NULL))
        builder_put_text_by(builder, field, route, text_between(at, end), TEXT_NUMBER);
    return end;
}

HOT_INLINE const char *put_bool(rowmill_builder *builder, column *field, put_route route,
                                const char *at)
{
    /* True and false come in no predictable order, so both are tested without a branch. */
    uint64_t word = load_word(at);
    size_t is_true = (word ^ load_word("true\0\0\0")) << 32 == 0;
    size_t is_false = (word ^ load_word("false\0\0")) << 24 == 0;
    size_t size = 4 + is_false;
    if (UNLIKELY(is_true + is_false == 0 || !json_ends_word(at[size])))
        return NULL;
    builder_put_text_by(builder, field, route, (rowmill_text){at, size}, TEXT_BOOL);
    return at + size;
}

HOT_INLINE const char *put_null(rowmill_builder *builder, column *field, const char *at)
{
    if (memcmp(at, "null", 4) != 0 || !json_ends_word(at[4]))
        return NULL;
    if (column_is_wanted(field))
        builder_put_null(builder, field);
    return at + 4;
}

HOT_INLINE const char *put_any(rowmill_builder *builder, column *field, put_route route,
                               const char *at)
{
    if (*at == '"')
        return put_string(builder, field, route, at + 1);
    return *at <= '9' ? put_number(builder, field, route, at) : put_bool(builder, field, route, at);
}

/* Whether the first bytes of the scalar leave it open that it is one of the `null_values`. */
HOT_INLINE bool may_be_listed(const null_set *nulls, const char *at)
{
    at += *at == '"';
    return null_set_may_start(nulls, at) || at[0] == '"' || at[0] == '\\' || at[1] == '\\';
}

/* The column's route tells which token to expect. Each case passes its route as a constant, so that
 * the inlined code is specialized for it. */
HOT_INLINE const char *put_scalar(rowmill_builder *builder, column *field, const char *at)
{
    const char *end = NULL;
    put_route route = (put_route)field->route;
dispatch:
    switch (route) {
    case ROUTE_TEXT:
        if (LIKELY(*at == '"'))
            end = put_string(builder, field, ROUTE_TEXT, at + 1);
        break;
    case ROUTE_TIMESTAMP:
        if (LIKELY(*at == '"'))
            end = put_string(builder, field, ROUTE_TIMESTAMP, at + 1);
        break;
    case ROUTE_DATE:
        if (LIKELY(*at == '"'))
            end = put_string(builder, field, ROUTE_DATE, at + 1);
        break;
    case ROUTE_INT64:
        end = put_number(builder, field, ROUTE_INT64, at);
        break;
    case ROUTE_FLOAT64:
        end = put_number(builder, field, ROUTE_FLOAT64, at);
        break;
    case ROUTE_BOOL:
        end = put_bool(builder, field, ROUTE_BOOL, at);
        break;
    case ROUTE_OTHER:
        end = put_any(builder, field, ROUTE_OTHER, at);
        break;
    case ROUTE_CHECKED:
        route = UNLIKELY(may_be_listed(field->resolved.nulls, at))
                    ? ROUTE_GENERAL
                    : (put_route)field->unlisted_route;
        goto dispatch;
    case ROUTE_SKIP:
        end = put_any(builder, field, ROUTE_SKIP, at);
        break;
    case ROUTE_BUFFER:
        end = put_any(builder, field, ROUTE_BUFFER, at);
        break;
    default:
        end = put_any(builder, field, ROUTE_GENERAL, at);
    }
    return LIKELY(end != NULL) ? end : put_null(builder, field, at);
}

/* Skimming. While the filter rejects most rows, each is first followed to its end without being
 * opened. Its gaps and scalars are checked as usual, but only the filter sees a value. */

enum { STRING_STOPS, NUMBER_STOPS, STOP_KINDS };

HOT_INLINE uint64_t classify_stops(simd64 bytes, size_t kind)
{
    return kind == STRING_STOPS ? string_stops(bytes)
                                : simd64_below(bytes, '0') | ~simd64_below(bytes, '9' + 1);
}

static __attribute__((noinline)) void move_map(stop_map *map, const char *at)
{
    stop_map_move(map, at, STOP_KINDS, classify_stops);
}

static __attribute__((noinline)) const char *skim_any_scalar(json_record_parser *parser,
                                                             column *field, const char *at)
{
    rowmill_builder *builder = parser->sink->builder;
    json_scalar token;
    const char *end = json_scan_scalar(parser->scanner, at, &token);
    if (end == NULL || !column_is_watched(field))
        return end;
    bool goes_on = token.text.data == NULL
                       ? builder_skim_event(builder, &(row_event){field, .type = EVENT_NULL})
                       : json_decode_for_row(builder, &token) &&
                             builder_skim_text(builder, field, token.text, token.kind);
    return goes_on ? end : NULL;
}

/* Returns the end of the scalar, or NULL if the row must be read in full. */
HOT_INLINE const char *skim_scalar(json_record_parser *parser, rowmill_builder *builder,
                                   stop_map *map, column *field, const char *at)
{
    const char *end;
    if (*at == '"') {
        end = stop_map_find(map, STRING_STOPS, at + 1, move_map);
        if (LIKELY(*end == '"'))
            return builder_skim_text(builder, field, text_between(at + 1, end), TEXT_STRING)
                       ? end + 1
                       : NULL;
        end = column_is_watched(field) ? NULL : skip_string(end);
    } else if (*at <= '9') {
        uint64_t others = stop_map_look(map, NUMBER_STOPS, at, move_map);
        end = find_number_end(at, others | UINT64_MAX << STOP_MAP_REACH, true);
        if (LIKELY(end != NULL))
            return builder_skim_text(builder, field, text_between(at, end), TEXT_NUMBER) ? end
                                                                                         : NULL;
    } else {
        end = column_is_watched(field) ? NULL : put_bool(builder, field, ROUTE_SKIP, at);
    }
    return end != NULL ? end : skim_any_scalar(parser, field, at);
}

/* The place of an effect. It names the edge by its state, because matching may move edges. */
typedef struct {
    gap_state *state;
    const char *gap;
    size_t index;
} effect_place;

/* Skims rows from the one that begins at `first`, and returns the beginning of the first row that
 * must be read in full. */
static effect_place skim_rows(json_record_parser *parser, const gap_edge *edge, effect_place first)
{
    rowmill_sink *sink = parser->sink;
    rowmill_builder *builder = sink->builder;
    gap_state *state = first.state;
    const char *at = first.gap;
    const char *start = NULL;
    size_t index = first.index;
    stop_map map;
    stop_map_init(&map, parser->scanner->end);
    for (;; index = 0) {
        for (; index < edge->effect_count; index++) {
            const gap_effect *effect = &edge->effects[index];
            if (effect->type == EFFECT_BEGIN_ROW) {
                first = (effect_place){state, at, index};
                start = at + effect->offset;
                if (!builder->row_filter.prefilters || !sink_begin_skim(sink, start))
                    return first;
            } else if (effect->type == EFFECT_END_ROW) {
                assert(index + 1 < edge->effect_count && effect[1].type == EFFECT_BEGIN_ROW);
                if (!json_starts_scalar(at[edge->size]) ||
                    !sink_end_skim(sink, start, at + effect->offset))
                    return first;
            } else if (!gap_skim_one(effect, builder, at)) {
                return first;
            }
        }
        at = skim_scalar(parser, builder, &map, edge->field, at + edge->size);
        state = edge->next;
        if (UNLIKELY(at == NULL || (edge = gap_match(state, at)) == NULL))
            return first;
    }
}

/* This is gap_apply for the edge of `place`, but it skims wherever a row begins. It moves `place`
 * to the gap in which it ends, and returns that gap's edge, or NULL for a halt. */
static __attribute__((noinline)) const gap_edge *apply_and_skim(json_record_parser *parser,
                                                                const gap_edge *edge,
                                                                effect_place *place, gap_halt *halt)
{
    rowmill_sink *sink = parser->sink;
    for (; place->index < edge->effect_count; place->index++) {
        if (edge->effects[place->index].type == EFFECT_BEGIN_ROW &&
            sink->builder->shape_epoch == parser->predictor.shape_epoch) {
            *place = skim_rows(parser, edge, *place);
            edge = gap_match(place->state, place->gap);
        }
        *halt = (gap_halt){&edge->effects[place->index], ROWMILL_OK};
        if (!gap_apply_one(halt->effect, sink, place->gap, &halt->status))
            return NULL;
    }
    return edge;
}

/* Points the cursor at `at`, and at the node that `state` belongs to. */
static json_step return_to_slow_path(json_cursor *cursor, json_step step, const gap_state *state,
                                     const char *at)
{
    json_state_key key;
    assert(state->key.size == sizeof key);
    memcpy(&key, state->key.data, sizeof key);
    cursor->node = key.node;
    cursor->at = at;
    return step;
}

/* Translates an effect that could not be applied into the step that the caller must take. */
static __attribute__((noinline)) json_step halt_in_gap(json_cursor *cursor, const gap_edge *edge,
                                                       const char *gap, gap_halt halt)
{
    if (halt.effect->type == EFFECT_OWN)
        return return_to_slow_path(cursor,
                                   edge->value_class == AFTER_ROW ? STEP_AFTER_VALUE : STEP_VALUE,
                                   edge->next, gap + edge->size);
    cursor->at = gap + halt.effect->offset;
    cursor->status = halt.status;
    if (halt.effect->type == EFFECT_END_ROW)
        return STEP_FAILED;
    return halt.effect->type == EFFECT_BEGIN_ROW ? STEP_STOP : STEP_RETRY_ROW;
}

HOT_INLINE bool ends_without_scalar(const gap_edge *edge, char next)
{
    return edge->value_class == AFTER_ROW ||
           (edge->value_class == BEFORE_ANY_VALUE && json_opens(next));
}

json_step KERNEL(json_parse_fast_path)(json_record_parser *parser, gap_state *state,
                                       json_cursor *cursor)
{
    rowmill_sink *sink = parser->sink;
    rowmill_builder *builder = sink->builder;
    const char *at = cursor->at;
    const gap_edge *edge;
    while (LIKELY((edge = gap_match(state, at)) != NULL)) {
        /* If no scalar follows, the real gap is longer than the edge, which counts as a miss. That
         * must be checked before any effect is applied; without effects it can wait until a put
         * declines. */
        const char *value = at + edge->size;
        if (edge->effect_count > 0) {
            gap_halt halt;
            if (UNLIKELY(!(json_starts_scalar(*value) || ends_without_scalar(edge, *value)) ||
                         builder->shape_epoch != parser->predictor.shape_epoch))
                break;
            if (UNLIKELY(builder->row_filter.prefilters)) {
                effect_place place = {state, at, 0};
                if ((edge = apply_and_skim(parser, edge, &place, &halt)) == NULL)
                    return halt_in_gap(cursor, gap_match(place.state, place.gap), place.gap, halt);
                value = place.gap + edge->size;
            } else if (UNLIKELY(!gap_apply(edge, sink, at, &halt))) {
                return halt_in_gap(cursor, edge, at, halt);
            }
        }
        const char *end = put_scalar(builder, edge->field, value);
        if (UNLIKELY(end == NULL)) {
            if (!json_starts_scalar(*value))
                break;
            return return_to_slow_path(cursor, STEP_VALUE, edge->next, value);
        }
        at = end;
        state = edge->next;
    }
    predictor_begin_gap(&parser->predictor, state, at);
    return return_to_slow_path(cursor, STEP_AFTER_VALUE, state, at);
}
