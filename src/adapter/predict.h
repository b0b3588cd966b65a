/* Predicts the bytes between values, for the fast paths of XML and JSON.
 *
 * A *gap* is the markup between two values, and in record-shaped input the same gaps recur in every
 * row. A format's slow path parses a gap once and records it as an edge of a state machine: from
 * this state, these bytes have these *effects* on the builder, and lead to a value of that column.
 *
 *     (after id) ---- </id><name> -----------------> (after name)
 *     (after name) -- </name></row><row><id> ------> (after id)      effects: end row, begin row
 *
 * The same bytes in the same state are always well-formed and mean the same. So from then on the
 * fast path only compares the gap with the input (predict_match.h), and returns to the slow path on
 * a miss.
 *
 * The result never depends on prediction. When a limit is reached or memory runs out, the predictor
 * just records fewer gaps. */
#ifndef ADAPTER_PREDICT_H
#define ADAPTER_PREDICT_H

#include "adapter/sink.h"

enum {
    /* The head of a gap is compared at once, and the tail in pieces of 64 bytes. */
    GAP_HEAD_SIZE = 32,
    GAP_MAX_SIZE = 1024,
    GAP_MAX_EFFECTS = 48,
    GAP_MAX_EDGES = 8 /* The most edges that one state can have. */
};

typedef enum {
    EFFECT_OPEN_STRUCT,
    EFFECT_CLOSE_STRUCT,
    EFFECT_OPEN_LIST,
    EFFECT_CLOSE_LIST,
    EFFECT_PUT_EMPTY, /* Puts an empty text of kind TEXT_PLAIN. */
    EFFECT_PUT_NULL,
    EFFECT_END_ROW,
    EFFECT_BEGIN_ROW,
    EFFECT_OWN /* The format applies it itself, so gap_apply halts there. */
} effect_type;

typedef struct {
    column *field;
    uint16_t offset; /* Where in the gap the effect happens. */
    uint8_t type;    /* effect_type */
    uint8_t action;  /* The format may use these two as it likes, for EFFECT_OWN. */
    uint8_t detail;
} gap_effect;

typedef struct gap_state gap_state;
typedef struct gap_edge gap_edge;

struct gap_edge {
    char head[GAP_HEAD_SIZE];
    /* A bit for each byte of `head` that must match. If a bit above those is set, the edge never
     * matches. */
    uint64_t head_mask;
    column *field;   /* The next value's column, as passed to predictor_end_gap. */
    gap_state *next; /* The state after that value. */
    uint16_t size;   /* The size of the gap, or 0 if this is no edge. */
    uint8_t effect_count;
    uint8_t value_class; /* The format may use this as it likes. */
    uint32_t hits;
    const gap_effect *effects;
    const char *tail; /* The bytes of the gap after `head`. */
    /* The next edge to try. An edge always precedes those that are a prefix of it. */
    gap_edge *other;
};

/* A state lives as long as its predictor, so a format may keep pointers to states. */
struct gap_state {
    gap_edge first;   /* The edge to try first, stored inline to save a load. */
    rowmill_text key; /* A copy of the format's key, aligned to 8 bytes. */
    gap_state *next_used;
    bool is_used;     /* The state is in the predictor's list of used states. */
    uint32_t misses;  /* Counts the misses since the edges were last reviewed. */
    uint32_t backoff; /* For this many more misses, the state has no edges and records none. */
};

/* A zeroed predictor is empty. It belongs to one parser, and so to one builder and one thread at a
 * time. */
typedef struct {
    /* The gap that the slow path is recording. */
    gap_state *from; /* The state that the gap starts from, or NULL if none is being recorded. */
    const char *gap_start;
    size_t effect_count;
    gap_effect effects[GAP_MAX_EFFECTS];

    uint32_t shape_epoch; /* The builder's epoch for which the edges are valid. */
    name_table keys;      /* Maps a key to an index in `states`. */
    ARRAY_OF(gap_state *) states;
    arena state_memory;
    size_t state_bytes;
    gap_state *used_states; /* A linked list of the states that may have edges. */
    arena edge_memory;
    size_t edge_bytes;
    uint32_t refused_edges; /* Counts the gaps not recorded because edge memory was full. */
} gap_predictor;

void predictor_free(gap_predictor *predictor);

/* Finds or makes the state for `key`, which is copied. The key must hold everything that decides
 * what the following bytes mean, and everything that the slow path needs to resume there. Returns
 * NULL if the limit on states is reached or memory runs out. */
gap_state *predictor_state(gap_predictor *predictor, rowmill_text key);

/* Drops every edge, and the gap being recorded. The states remain valid. */
void predictor_drop_edges(gap_predictor *predictor);

/* Call this before following edges. They point to columns, so they are dropped whenever the
 * builder's columns have changed shape. */
HOT_INLINE void predictor_check_shape(gap_predictor *predictor, const rowmill_builder *builder)
{
    if (UNLIKELY(predictor->shape_epoch != builder->shape_epoch)) {
        predictor->shape_epoch = builder->shape_epoch;
        predictor_drop_edges(predictor);
    }
}

/* To record a gap, the slow path calls predictor_begin_gap at a miss, predictor_record_effect for
 * everything that it does to the builder and the sink, and predictor_end_gap at the next value.
 *
 * It must abandon the gap if it does something that no effect can express, such as warning,
 * carrying a value or rejecting a record, or if the gap's meaning depends on later bytes. It must
 * also abandon the gap whenever `parse` starts, because the earlier bytes are gone. */

/* The out-of-line part of predictor_begin_gap. */
void predictor_count_miss(gap_predictor *predictor, gap_state *from, const char *at);

/* Reports that no edge of `from` matched at `at`. It starts recording a gap there, unless the state
 * is backing off or there is no room for another edge. */
HOT_INLINE void predictor_begin_gap(gap_predictor *predictor, gap_state *from, const char *at)
{
    predictor->from = NULL;
    if (from->backoff > 0)
        from->backoff--;
    else
        predictor_count_miss(predictor, from, at);
}

HOT_INLINE bool predictor_is_recording(const gap_predictor *predictor)
{
    return predictor->from != NULL;
}

HOT_INLINE void predictor_abandon_gap(gap_predictor *predictor)
{
    predictor->from = NULL;
}

/* Adds an effect to the gap being recorded, and sets its offset. For an effect that begins or ends
 * a row, `at` must be that exact position. For the others it may be anywhere in the gap. */
HOT_INLINE void predictor_add_effect(gap_predictor *predictor, gap_effect effect, const char *at)
{
    if (predictor->from == NULL)
        return;
    effect.offset = (uint16_t)(at - predictor->gap_start);
    if (predictor->effect_count == GAP_MAX_EFFECTS)
        predictor->from = NULL;
    else
        predictor->effects[predictor->effect_count++] = effect;
}

HOT_INLINE void predictor_record_effect(gap_predictor *predictor, effect_type type, column *field,
                                        const char *at)
{
    predictor_add_effect(predictor, (gap_effect){field, .type = (uint8_t)type}, at);
}

/* Reports that a value starts at `end`. If a gap is being recorded and `next` is not NULL, the gap
 * becomes an edge that leads to `next`. */
void predictor_end_gap(gap_predictor *predictor, const char *end, column *field,
                       uint8_t value_class, gap_state *next);

/* Moves the edge that follows `earlier` ahead of it, unless it is a prefix of `earlier`. Returns
 * the edge's address afterwards. */
gap_edge *gap_edge_promote(gap_edge *earlier);

#endif
