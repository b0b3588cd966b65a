#include "adapter/sink_left_out.h"

void rowmill_sink_leave_out(rowmill_sink *sink, const char *at, rowmill_text path, bool is_expected)
{
    struct sink_state *state = sink->state;
    /* How far a parser looks past the last row of a limit depends on the size of its chunk. */
    if (state->chunk == NULL || sink_has_all_rows(sink))
        return;
    const left_out_path *entry = left_out_find(state->left_out, path);
    state->has_lost_count |=
        entry == NULL ||
        !ARRAY_PUSH(
            &state->noted_values,
            (noted_value){at, (uint32_t)(entry - state->left_out->paths.items), is_expected});
}

void sink_leave_out_consumed(rowmill_sink *sink, rowmill_text path, int64_t count, bool is_expected)
{
    struct sink_state *state = sink->state;
    if (sink_has_all_rows(sink))
        return;
    left_out_path *entry = left_out_find(state->left_out, path);
    if (entry != NULL)
        left_out_count(entry, count, is_expected, state->file);
    state->has_lost_count |= entry == NULL;
}

bool sink_count_left_out(rowmill_sink *sink, const char *consumed_end)
{
    struct sink_state *state = sink->state;
    for (size_t i = 0; i < state->noted_values.count; i++) {
        const noted_value *value = &state->noted_values.items[i];
        if (value->at < consumed_end)
            left_out_count(&state->left_out->paths.items[value->path_index], 1, value->is_expected,
                           state->file);
    }
    state->noted_values.count = 0;
    bool is_whole = !state->has_lost_count;
    state->has_lost_count = false;
    return is_whole;
}
