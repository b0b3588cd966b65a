#include "table/api/api_state.h"

#include <stdlib.h>

#include "table/column/builder_state.h"

bool api_state_allow(rowmill_builder *builder)
{
    builder->state->api = calloc(1, sizeof(struct api_state));
    return builder->state->api != NULL;
}

void api_state_free(struct api_state *calls)
{
    if (calls == NULL)
        return;
    plan_free(calls->own_plan);
    rowmill_options_free(calls->options);
    free(calls->open.items);
    free(calls->predicted.items);
    free(calls);
}

struct api_state *api_state_of(const rowmill_builder *builder)
{
    return builder->state->api;
}

void api_state_remove(rowmill_builder *builder)
{
    api_state_free(builder->state->api);
    builder->state->api = NULL;
}
