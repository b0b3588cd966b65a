/* Predicts the bytes between values.
 *
 * In record-shaped input, the *gap* between two values repeats. A format's general parser checks a
 * gap once and records it as an edge: from this state, these bytes have these effects and lead to a
 * value of that column. Equal bytes from an equal state are equally well-formed, so from then on
 * the gap costs a vector compare (predict_match.h), and a miss returns to the general parser.
 *
 * Prediction is never needed for the result: past a bound, or without memory, less is learnt. */
#ifndef ADAPTER_PREDICT_H
#define ADAPTER_PREDICT_H

#include "adapter/sink.h"

enum {
    GAP_HEAD_SIZE = 32, /* Compared at once; the rest of a gap follows in pieces of 64 bytes. */
    GAP_MAX_SIZE = 1024,
    GAP_MAX_EFFECTS = 48,
    GAP_MAX_EDGES = 8 /* Of one state. */
};

typedef enum {
    EFFECT_OPEN_STRUCT,
    EFFECT_CLOSE_STRUCT,
    EFFECT_OPEN_LIST,
    EFFECT_CLOSE_LIST,
    EFFECT_PUT_EMPTY, /* As TEXT_PLAIN. */
    EFFECT_PUT_NULL,
    EFFECT_END_ROW,
    EFFECT_BEGIN_ROW
} effect_type;

typedef struct {
    column *field;
    uint16_t offset; /* In the gap. */
    uint8_t type;    /* effect_type */
} gap_effect;

typedef struct gap_state gap_state;
typedef struct gap_edge gap_edge;

struct gap_edge {
    char head[GAP_HEAD_SIZE];
    uint64_t head_mask; /* The bytes of `head` that count. With higher bits, nothing matches. */
    column *field;      /* Of the value that follows, or whatever the format passed. */
    gap_state *next;    /* The state after that value. */
    uint16_t size;
    uint8_t effect_count;
    uint8_t value_class; /* The format's own. */
    uint32_t hits;
    const gap_effect *effects;
    const char *tail;
    gap_edge *other; /* The next to try. An edge comes before any that is a prefix of it. */
};

/* Valid for as long as the predictor, so a format may keep pointers to states. */
struct gap_state {
    gap_edge first;
    rowmill_text key; /* Aligned to 8 bytes. */
    gap_state *next_used;
    bool is_used;
    uint32_t misses;
    uint32_t backoff; /* Misses to come during which the state has no edges and learns none. */
};

/* A zeroed struct is empty. It belongs to one parser, and so to one builder. */
typedef struct {
    /* The gap that the general parser is in. */
    gap_state *from; /* NULL unless it is being recorded. */
    const char *gap_start;
    size_t effect_count;
    gap_effect effects[GAP_MAX_EFFECTS];

    uint32_t shape_epoch;
    name_table keys;
    ARRAY_OF(gap_state *) states;
    arena state_memory;
    size_t state_bytes;
    gap_state *used_states; /* The states that may have edges. */
    arena edge_memory;
    size_t edge_bytes;
    uint32_t refused_edges;
} predictor;

void predictor_free(predictor *gaps);

/* Finds or makes a state. `key` must hold all that decides what the following bytes mean, and all
 * that the general parser needs to go on from there; it is copied. NULL past the bound. */
gap_state *predictor_state(predictor *gaps, rowmill_text key);

/* Drops every edge, and the gap being recorded. States remain. */
void predictor_forget(predictor *gaps);

/* Call before following edges: they hold answers that a change of shape makes wrong. */
HOT_INLINE void predictor_check_shape(predictor *gaps, const rowmill_builder *builder)
{
    if (UNLIKELY(gaps->shape_epoch != builder->shape_epoch)) {
        gaps->shape_epoch = builder->shape_epoch;
        predictor_forget(gaps);
    }
}

/* Recording. The general parser notes all that it does to the builder and the sink between a miss
 * and the next value, and abandons a gap in which it does what no effect expresses (warn, carry,
 * reject) or whose meaning rests on later bytes. Abandon too whenever `parse` starts. */

void predictor_count_miss(predictor *gaps, gap_state *from, const char *at);

/* No edge of `from` matched at `at`. Starts recording, unless the state is too erratic to learn. */
HOT_INLINE void predictor_begin_gap(predictor *gaps, gap_state *from, const char *at)
{
    gaps->from = NULL;
    if (from->backoff > 0)
        from->backoff--;
    else
        predictor_count_miss(gaps, from, at);
}

HOT_INLINE bool predictor_is_recording(const predictor *gaps)
{
    return gaps->from != NULL;
}

HOT_INLINE void predictor_abandon_gap(predictor *gaps)
{
    gaps->from = NULL;
}

/* `at` is where a row begins or ends, and otherwise any place in the gap. */
HOT_INLINE void predictor_note(predictor *gaps, effect_type type, column *field, const char *at)
{
    if (gaps->from == NULL)
        return;
    if (gaps->effect_count == GAP_MAX_EFFECTS)
        gaps->from = NULL;
    else
        gaps->effects[gaps->effect_count++] =
            (gap_effect){field, (uint16_t)(at - gaps->gap_start), (uint8_t)type};
}

/* A value starts at `end`. Makes the recorded gap an edge, if there is one and `next` is not NULL.
 */
void predictor_end_gap(predictor *gaps, const char *end, column *field, uint8_t value_class,
                       gap_state *next);

/* Moves the edge after `earlier` forward. Returns where that edge now is. */
gap_edge *gap_edge_promote(gap_edge *earlier);

#endif
