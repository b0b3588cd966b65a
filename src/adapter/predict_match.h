/* Matches the input against recorded gaps. Only *_kernel.c files may include this header. A
 * format's fast path is this loop:
 *
 *     while ((edge = gap_match(state, at)) != NULL) {
 *         if (edge->effect_count > 0 && !gap_apply(edge, sink, at, &halt)) ...
 *         at = put_value(at + edge->size, edge->field, edge->value_class);
 *         state = edge->next;
 *     }
 *
 * After a miss, the format calls predictor_begin_gap and resumes its slow path from state->key. */
#ifndef ADAPTER_PREDICT_MATCH_H
#define ADAPTER_PREDICT_MATCH_H

#include "adapter/predict.h"
#include "simd/simd.h"

/* An edge overtakes the one before it when it leads by this many hits. */
enum { GAP_LEAD_TO_PROMOTE = 16 };

HOT_INLINE bool gap_head_matches(const gap_edge *edge, simd32 bytes)
{
    uint64_t equal = (uint32_t)~simd32_differ(bytes, simd32_load(edge->head));
    return (~equal & edge->head_mask) == 0;
}

/* A piece is read only if the previous one matched, and so lay wholly inside the chunk. A load
 * therefore never reaches beyond the padding. */
HOT_INLINE bool gap_tail_matches(const gap_edge *edge, const char *at)
{
    const char *expected = edge->tail;
    size_t left = edge->size - (size_t)GAP_HEAD_SIZE;
    for (at += GAP_HEAD_SIZE; left > 64; left -= 64, at += 64, expected += 64) {
        if (simd64_differ(simd64_load(at), simd64_load(expected)) != 0)
            return false;
    }
    return simd64_same_start(at, expected, left);
}

HOT_INLINE bool gap_edge_matches(const gap_edge *edge, const char *at, simd32 bytes)
{
    return gap_head_matches(edge, bytes) &&
           (edge->size <= GAP_HEAD_SIZE || gap_tail_matches(edge, at));
}

/* Returns the edge of `state` with the longest gap that matches at `at`, or NULL. `at` may be
 * anywhere in the chunk or at its end. The edge is valid until the next call to this function or to
 * the predictor. */
HOT_INLINE const gap_edge *gap_match(gap_state *state, const char *at)
{
    simd32 bytes = simd32_load(at);
    gap_edge *earlier = &state->first;
    if (LIKELY(gap_edge_matches(earlier, at, bytes))) {
        earlier->hits++;
        return earlier;
    }
    for (gap_edge *edge = earlier->other; edge != NULL; earlier = edge, edge = edge->other) {
        if (!gap_edge_matches(edge, at, bytes))
            continue;
        if (UNLIKELY(++edge->hits > earlier->hits + GAP_LEAD_TO_PROMOTE))
            return gap_edge_promote(earlier);
        return edge;
    }
    return NULL;
}

/* Tells which effect of a gap could not be applied. All the effects before it have been. */
typedef struct {
    /* EFFECT_BEGIN_ROW: the sink refused the row, so `parse` stops at effect->offset in the gap.
     * EFFECT_END_ROW: it failed with `status`.
     * EFFECT_OWN: it is for the format to apply.
     * EFFECT_OPEN_...: the column now wants source text. Abort the row and parse it again. */
    const gap_effect *effect;
    rowmill_status status;
} gap_halt;

HOT_INLINE bool gap_apply_one(const gap_effect *effect, rowmill_sink *sink, const char *gap,
                              rowmill_status *status)
{
    rowmill_builder *builder = sink->builder;
    switch ((effect_type)effect->type) {
    case EFFECT_OPEN_STRUCT:
        return builder_open_struct(builder, effect->field);
    case EFFECT_CLOSE_STRUCT:
        builder_close_struct(builder, effect->field);
        return true;
    case EFFECT_OPEN_LIST:
        return builder_open_list(builder, effect->field) != NULL;
    case EFFECT_CLOSE_LIST:
        builder_close_list(builder, effect->field);
        return true;
    case EFFECT_PUT_EMPTY:
        builder_put_text(builder, effect->field, (rowmill_text){gap, 0}, TEXT_PLAIN);
        return true;
    case EFFECT_PUT_NULL:
        builder_put_null(builder, effect->field);
        return true;
    case EFFECT_END_ROW:
        *status = sink_end_row(sink, gap + effect->offset);
        return *status == ROWMILL_OK;
    case EFFECT_BEGIN_ROW:
        return sink_begin_row(sink, gap + effect->offset);
    case EFFECT_OWN:
        return false;
    }
    __builtin_unreachable();
}

/* Applies the effects of an edge that matched at `gap`. False, with `halt` filled, if one stops. */
HOT_INLINE bool gap_apply(const gap_edge *edge, rowmill_sink *sink, const char *gap, gap_halt *halt)
{
    const gap_effect *end = edge->effects + edge->effect_count;
    for (const gap_effect *effect = edge->effects; effect != end; effect++) {
        rowmill_status status = ROWMILL_OK;
        if (UNLIKELY(!gap_apply_one(effect, sink, gap, &status))) {
            *halt = (gap_halt){effect, status};
            return false;
        }
    }
    return true;
}

/* Gives a skimmed row an effect that neither begins nor ends it, and returns as builder_skim_event
 * does. */
HOT_INLINE bool gap_skim_one(const gap_effect *effect, rowmill_builder *builder, const char *gap)
{
    column *field = effect->field;
    row_event event = {.field = field};
    switch ((effect_type)effect->type) {
    case EFFECT_OPEN_STRUCT:
        event.type = EVENT_OPEN_STRUCT;
        return (!column_is_watched(field) && field->form == FORM_STRUCT) ||
               builder_skim_event(builder, &event);
    case EFFECT_OPEN_LIST:
        event.type = EVENT_OPEN_LIST;
        return builder_skim_event(builder, &event);
    case EFFECT_PUT_EMPTY:
        return builder_skim_text(builder, field, (rowmill_text){gap, 0}, TEXT_PLAIN);
    case EFFECT_PUT_NULL:
        event.type = EVENT_NULL;
        return !column_is_watched(field) || builder_skim_event(builder, &event);
    case EFFECT_CLOSE_STRUCT:
    case EFFECT_CLOSE_LIST:
        return true;
    case EFFECT_OWN:
        return false;
    case EFFECT_END_ROW:
    case EFFECT_BEGIN_ROW:
        break;
    }
    __builtin_unreachable();
}

#endif
