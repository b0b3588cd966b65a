/* What the public builder functions keep beside the builder itself. */
#ifndef TABLE_API_API_STATE_H
#define TABLE_API_API_STATE_H

#include "table/column/builder_types.h"

struct api_state {
    table_plan *own_plan;     /* NULL if the builder is a sink's. */
    rowmill_options *options; /* Likewise. */
    bool row_is_open;
    ARRAY_OF(column *) open; /* Structs and lists, outermost first. */

    /* Layout prediction: the field that was last put by name as the nth of a row. */
    ARRAY_OF(column *) predicted;
    size_t puts_in_row;
};

/* Lets the public row protocol work on a builder. False if memory runs out. */
ROWMILL_MUST_CHECK bool api_state_allow(rowmill_builder *builder);
void api_state_free(struct api_state *calls);

struct api_state *api_state_of(const rowmill_builder *builder);

/* Frees the builder's api_state, and leaves the builder itself alive. */
void api_state_remove(rowmill_builder *builder);

/* Tells the public functions that the builder's owner has opened a row, or closed it. */
static inline void api_state_note_row(struct api_state *calls, bool is_open)
{
    calls->row_is_open = is_open;
    calls->open.count = 0;
    calls->puts_in_row = 0;
}

#endif
