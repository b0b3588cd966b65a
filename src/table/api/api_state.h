/* The state that the functions of rowmill/builder.h keep for a builder. Built-in adapters are
 * trusted to nest their calls properly, but public calls are checked, and this is what the checks
 * need. */
#ifndef TABLE_API_API_STATE_H
#define TABLE_API_API_STATE_H

#include "table/api/map_slots.h"
#include "table/column/builder_types.h"

/* The slots that rowmill_builder_put_row was last given, so that it checks them only once. Their
 * fields are distinct, and have `bits` in the same word of one written mask. */
typedef struct {
    size_t count;
    uint64_t bits;
    rowmill_slot slots[64];
    column *fields[64];
} row_layout;

struct api_state {
    table_plan *own_plan;     /* It is NULL if the builder belongs to a sink. */
    rowmill_options *options; /* It is NULL in the same case. */
    bool row_is_open;
    bool input_is_checked;   /* A sink refuses any record that is not UTF-8. */
    ARRAY_OF(column *) open; /* The open structs and lists, outermost first. */

    /* The row or struct whose members may be put now. It is NULL between rows, and in a list or
     * map. */
    const column *parent;
    rowmill_builder *builder;

    /* Entry n is the field that the nth put by name has last gone to. */
    ARRAY_OF(column *) predicted;
    row_layout layout;
    map_slots map_slots;

    /* A row that needed no slow path leaves nothing to reset for the next, unless a column is added
     * between them. After such a row this is the number of slots, and otherwise 0. */
    size_t slots_after_plain_row;
};

/* Gives the builder an api_state, so that the public functions work on it. Returns false if memory
 * runs out. */
ROWMILL_MUST_CHECK bool api_state_attach(rowmill_builder *builder);
void api_state_free(struct api_state *api);

struct api_state *api_state_of(const rowmill_builder *builder);

/* Frees the builder's api_state, and leaves the builder itself alive. */
void api_state_detach(rowmill_builder *builder);

static inline void api_state_set_parent(struct api_state *api, const column *parent)
{
    row_filter *held = &api->builder->row_filter;
    api->parent = parent;
    held->pushes_into = held->is_buffering ? NULL : parent;
    if (held->pushes_into != NULL)
        held->has_pushed = true;
}

/* Records that the builder's owner has opened or closed a row. */
static inline void api_state_set_row_open(struct api_state *api, bool is_open)
{
    api->row_is_open = is_open;
    api->open.count = 0;
    api_state_set_parent(api, is_open ? api->builder->row : NULL);
    api->builder->public_puts = api->slots_after_plain_row = 0;
}

#endif
