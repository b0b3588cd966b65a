/* Input that cannot be predicted, such as objects with random keys, must cost little time and
 * bounded memory. So a state has at most GAP_MAX_EDGES edges, a state that mostly misses stops
 * recording for a while, and states and edges each have a memory limit. Once the edge limit has
 * refused many gaps, all edges are dropped, in case they describe an earlier part of the file. */
#include "adapter/predict.h"

#include <assert.h>
#include <stdlib.h>

enum {
    MAX_STATE_BYTES = 1 << 20,
    MAX_EDGE_BYTES = 1 << 20,
    MISSES_PER_REVIEW = 128,
    BACKOFF_MISSES = 1 << 14,
    REFUSALS_BEFORE_RESET = 1 << 18
};

/* An edge that never matches, so that the fast path needs no test for a state without edges. */
static const gap_edge NO_EDGE = {.head_mask = UINT64_MAX};

void predictor_free(gap_predictor *predictor)
{
    name_table_free(&predictor->keys);
    free((void *)predictor->states.items);
    arena_free(&predictor->state_memory);
    arena_free(&predictor->edge_memory);
}

gap_state *predictor_state(gap_predictor *predictor, rowmill_text key)
{
    uint32_t index = name_table_find(&predictor->keys, 0, key);
    if (index != NAME_NOT_FOUND)
        return predictor->states.items[index];
    size_t size = sizeof(gap_state) + key.size;
    if (predictor->state_bytes + size > MAX_STATE_BYTES || !ARRAY_RESERVE(&predictor->states, 1))
        return NULL;
    gap_state *state = arena_allocate(&predictor->state_memory, size);
    if (state == NULL)
        return NULL;
    predictor->state_bytes += size;
    *state = (gap_state){.first = NO_EDGE, .key = {(const char *)(state + 1), key.size}};
    if (key.size > 0)
        memcpy(state + 1, key.data, key.size);
    if (!name_table_set(&predictor->keys, 0, state->key, (uint32_t)predictor->states.count))
        return NULL;
    predictor->states.items[predictor->states.count++] = state;
    return state;
}

void predictor_drop_edges(gap_predictor *predictor)
{
    for (gap_state *state = predictor->used_states; state != NULL; state = state->next_used) {
        state->first = NO_EDGE;
        state->is_used = false;
        state->misses = 0;
    }
    predictor->used_states = NULL;
    predictor->from = NULL;
    predictor->edge_bytes = 0;
    predictor->refused_edges = 0;
    arena_clear(&predictor->edge_memory);
}

static size_t count_edges(const gap_state *state)
{
    size_t count = 0;
    for (const gap_edge *edge = &state->first; edge != NULL && edge->size > 0; edge = edge->other)
        count++;
    return count;
}

/* Runs after every MISSES_PER_REVIEW misses. A state that misses more than it hits only wastes
 * comparisons, so it drops its edges and backs off. Any other state makes room for one more edge,
 * in case the input has changed. */
static void review(gap_state *state)
{
    uint64_t hits = 0;
    gap_edge *before_last = NULL;
    for (gap_edge *edge = &state->first; edge != NULL; edge = edge->other) {
        hits += edge->hits;
        edge->hits /= 4;
        if (edge->other != NULL)
            before_last = edge;
    }
    state->misses = 0;
    if (hits < MISSES_PER_REVIEW) {
        state->first = NO_EDGE;
        state->backoff = BACKOFF_MISSES;
    } else if (before_last != NULL && count_edges(state) == GAP_MAX_EDGES) {
        before_last->other = NULL;
    }
}

void predictor_count_miss(gap_predictor *predictor, gap_state *from, const char *at)
{
    if (++from->misses == MISSES_PER_REVIEW)
        review(from);
    if (from->backoff > 0 || count_edges(from) == GAP_MAX_EDGES)
        return;
    if (predictor->edge_bytes > MAX_EDGE_BYTES) {
        if (++predictor->refused_edges == REFUSALS_BEFORE_RESET)
            predictor_drop_edges(predictor);
        return;
    }
    predictor->from = from;
    predictor->gap_start = at;
    predictor->effect_count = 0;
}

static bool is_prefix(const gap_edge *part, const gap_edge *whole)
{
    return part->size <= whole->size &&
           memcmp(part->head, whole->head, MIN(part->size, GAP_HEAD_SIZE)) == 0 &&
           (part->size <= GAP_HEAD_SIZE ||
            memcmp(part->tail, whole->tail, part->size - (size_t)GAP_HEAD_SIZE) == 0);
}

/* The first edge is stored inside its state, so edges are swapped by value and not by relinking. */
static void swap_with_next(gap_edge *earlier)
{
    gap_edge *later = earlier->other;
    gap_edge moved = *earlier;
    moved.other = later->other;
    *earlier = *later;
    earlier->other = later;
    *later = moved;
}

gap_edge *gap_edge_promote(gap_edge *earlier)
{
    gap_edge *later = earlier->other;
    assert(later != NULL);
    if (is_prefix(later, earlier)) {
        earlier->hits += later->hits;
        later->hits /= 2;
        return later;
    }
    swap_with_next(earlier);
    return earlier;
}

/* Adds an edge at the end of the state's list, or before an edge that is a prefix of it and would
 * otherwise always match first. */
static void link_edge(gap_state *state, gap_edge *edge)
{
    assert(count_edges(state) < GAP_MAX_EDGES);
    if (state->first.size == 0) {
        state->first = *edge;
        return;
    }
    gap_edge *place = &state->first;
    while (place->other != NULL && !is_prefix(place, edge))
        place = place->other;
    bool is_shadowed = is_prefix(place, edge);
    if (is_shadowed && place->size == edge->size)
        return;
    edge->other = place->other;
    place->other = edge;
    if (is_shadowed)
        swap_with_next(place);
}

/* Allocates an edge, its effects and the tail of its gap in one piece. */
static gap_edge *new_edge(gap_predictor *predictor, rowmill_text gap)
{
    assert(gap.size <= GAP_MAX_SIZE && predictor->effect_count <= GAP_MAX_EFFECTS);
    size_t head_size = MIN(gap.size, GAP_HEAD_SIZE);
    size_t effects_size = predictor->effect_count * sizeof(gap_effect);
    size_t size = sizeof(gap_edge) + effects_size + gap.size - head_size;
    gap_edge *edge = arena_allocate(&predictor->edge_memory, size);
    if (edge == NULL)
        return NULL;
    predictor->edge_bytes += size;
    char *behind = (char *)(edge + 1);
    *edge = (gap_edge){
        .head_mask = ((uint64_t)1 << head_size) - 1,
        .size = (uint16_t)gap.size,
        .effect_count = (uint8_t)predictor->effect_count,
        .effects = memcpy(behind, predictor->effects, effects_size),
        .tail = memcpy(behind + effects_size, gap.data + head_size, gap.size - head_size),
    };
    memcpy(edge->head, gap.data, head_size);
    return edge;
}

void predictor_end_gap(gap_predictor *predictor, const char *end, column *field,
                       uint8_t value_class, gap_state *next)
{
    gap_state *from = predictor->from;
    predictor->from = NULL;
    if (from == NULL || next == NULL)
        return;
    /* A gap with a zero byte is refused. No edge can then match the zero padding after a chunk, so
     * comparisons need no bounds check. */
    rowmill_text gap = text_between(predictor->gap_start, end);
    if (gap.size == 0 || gap.size > GAP_MAX_SIZE || memchr(gap.data, 0, gap.size) != NULL)
        return;
    gap_edge *edge = new_edge(predictor, gap);
    if (edge == NULL)
        return;
    edge->field = field;
    edge->value_class = value_class;
    edge->next = next;
    link_edge(from, edge);
    if (!from->is_used) {
        from->is_used = true;
        from->next_used = predictor->used_states;
        predictor->used_states = from;
    }
}
