#include "table/api/api_state.h"

#include <stdlib.h>

#include "table/column/builder_state.h"

bool api_state_attach(rowmill_builder *builder)
{
    builder->state->api = calloc(1, sizeof(struct api_state));
    if (builder->state->api == NULL)
        return false;
    builder->state->api->builder = builder;
    return true;
}

void api_state_free(struct api_state *api)
{
    if (api == NULL)
        return;
    plan_free(api->own_plan);
    rowmill_options_free(api->options);
    free(api->open.items);
    free(api->predicted.items);
    map_slots_free(&api->map_slots);
    free(api);
}

struct api_state *api_state_of(const rowmill_builder *builder)
{
    return builder->state->api;
}

void api_state_detach(rowmill_builder *builder)
{
    api_state_free(builder->state->api);
    builder->state->api = NULL;
}
