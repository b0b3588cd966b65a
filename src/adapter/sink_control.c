#include "adapter/sink_control.h"

#include <assert.h>
#include <stdlib.h>

#include "adapter/sink_left_out.h"
#include "base/error.h"
#include "table/api/api_state.h"

rowmill_sink *sink_new(rowmill_builder *builder, const sink_settings *settings)
{
    rowmill_sink *sink = calloc(1, sizeof *sink);
    struct sink_state *state = calloc(1, sizeof *state);
    if (sink == NULL || state == NULL || !api_state_attach(builder)) {
        free(sink);
        free(state);
        builder_free(builder);
        return NULL;
    }
    state->settings = *settings;
    state->api = api_state_of(builder);
    *sink = (rowmill_sink){.builder = builder,
                           .max_record_size = (size_t)settings->max_record_size,
                           .skips_bad_records = builder_plan(builder)->on_error != ON_ERROR_FAIL,
                           .kernel = settings->kernel,
                           .state = state};
    return sink;
}

rowmill_builder *sink_free(rowmill_sink *sink)
{
    if (sink == NULL)
        return NULL;
    rowmill_builder *builder = sink->builder;
    api_state_detach(builder);
    buffer_free(&sink->state->parser_state);
    buffer_free(&sink->state->next_parser_state);
    buffer_free(&sink->state->file_name);
    free(sink->state->noted_values.items);
    skeleton_free(&sink->state->skeleton);
    carried_free(&sink->state->carried);
    free(sink->state);
    free(sink);
    return builder;
}

bool sink_enter_file(rowmill_sink *sink, const char *name)
{
    struct sink_state *state = sink->state;
    state->file = name;
    if (state->settings.file_column == NULL)
        return true;
    sink->file_field =
        carried_find_field(sink->builder, text_of(state->settings.file_column), false);
    sink->file_field->goes_last = true;
    /* A column's text must be UTF-8 but a file's name need not be, so invalid bytes are escaped. */
    byte_buffer *escaped = &state->file_name;
    escaped->size = 0;
    for (rowmill_text rest = text_of(name); rest.size > 0;) {
        rowmill_text valid = text_take_text(&rest, text_find_invalid_utf8(rest));
        unsigned char byte = 0;
        if (!buffer_append(escaped, valid.data, valid.size) ||
            (text_take(&rest, &byte, 1) && !buffer_print(escaped, "\\x%02X", byte)))
            return false;
    }
    if (!buffer_reserve(escaped, 2 * COPY_SLACK))
        return false;
    sink->file_name = buffer_text(escaped);
    return true;
}

/* Takes the next part off the front of a saved state. A saved state is either empty, or it has the
 * parser's part and the skeleton's, each after its size, and then the carried values. */
static rowmill_text take_part(rowmill_text *saved)
{
    uint64_t size = 0;
    if (!text_take(saved, &size, sizeof size) || size > saved->size)
        return TEXT("");
    return text_take_text(saved, size);
}

rowmill_text saved_parser_state(rowmill_text saved)
{
    return take_part(&saved);
}

bool saved_state_has_entered(rowmill_text saved)
{
    take_part(&saved);
    return take_part(&saved).size > 0;
}

bool saved_state_carries(rowmill_text saved)
{
    take_part(&saved);
    take_part(&saved);
    return saved.size > 0;
}

bool sink_load(rowmill_sink *sink, rowmill_text saved)
{
    if (rowmill_sink_save_state(sink, take_part(&saved)) != ROWMILL_OK)
        return false;
    sink_advance_state(sink);
    skeleton_load(sink, take_part(&saved));
    return carried_load(&sink->state->carried, sink->builder, saved);
}

bool sink_save(const rowmill_sink *sink, byte_buffer *saved)
{
    const struct sink_state *state = sink->state;
    uint64_t size = state->parser_state.size;
    saved->size = 0;
    if (size == 0 && state->carried.count == 0 && skeleton_depth(sink) == 0)
        return true;
    return buffer_append(saved, &size, sizeof size) &&
           buffer_append(saved, state->parser_state.data, size) && skeleton_save(sink, saved) &&
           carried_save(&state->carried, saved);
}

void sink_advance_state(rowmill_sink *sink)
{
    struct sink_state *state = sink->state;
    if (!state->has_next_state)
        return;
    byte_buffer old = state->parser_state;
    state->parser_state = state->next_parser_state;
    state->next_parser_state = old;
    state->has_next_state = false;
}

/* Makes sure that the error describes `status`. An adapter may return the status of a failed put
 * without setting any error. */
static rowmill_status explain_status(rowmill_sink *sink, const rowmill_adapter *adapter,
                                     rowmill_status status)
{
    rowmill_error *error = sink->state->error;
    if (error->status == status)
        return status;
    if (builder_take_failure(sink->builder, error) != ROWMILL_OK)
        return error->status;
    if (status == ROWMILL_OUT_OF_MEMORY)
        return error_out_of_memory(error);
    return rowmill_error_set(error, status, "the %s adapter failed with status %d", adapter->name,
                             status);
}

/* Looks for the errors that an adapter which returned ROWMILL_OK may have left behind. `open_row`
 * is the start of the row that it left open, or NULL. */
static rowmill_status check_parse(rowmill_sink *sink, const rowmill_adapter *adapter,
                                  size_t consumed, const char *open_row)
{
    struct sink_state *state = sink->state;
    if (builder_take_failure(sink->builder, state->error) != ROWMILL_OK)
        return sink_place_error(sink, open_row);
    if (consumed > state->chunk->size)
        return rowmill_error_set(state->error, ROWMILL_MISUSE,
                                 "the %s adapter consumed more than its chunk", adapter->name);
    const char *consumed_end = state->chunk->data + consumed;
    if (consumed_end > sink->valid_end)
        return sink_fail_at_invalid_byte(sink);

    parse_record *record = &state->record;
    if (record->abandoned == NULL && open_row == record->last_begun)
        record->abandoned = open_row;
    bool has_ended_file =
        state->chunk->ends_file && consumed == state->chunk->size && !state->refused_row;
    bool has_new_state = !text_equals(state->chunk->state, buffer_text(&state->parser_state));
    const char *mistake = parse_record_find_mistake(
        record, consumed_end, has_ended_file || has_new_state || sink_has_all_rows(sink));
    if (mistake == NULL)
        return ROWMILL_OK;
    return rowmill_error_set(state->error, ROWMILL_MISUSE, "the %s adapter %s", adapter->name,
                             mistake);
}

rowmill_status sink_parse(rowmill_sink *sink, const rowmill_adapter *adapter, void *parser,
                          rowmill_chunk *chunk, size_t stop, size_t *consumed)
{
    assert(sink->state->chunk == NULL && sink->row_start == NULL);
    struct sink_state *state = sink->state;
    chunk->state = buffer_text(&state->parser_state);
    state->chunk = chunk;
    state->refused_row = false;
    state->record = (parse_record){0};
    state->record_number = 0;
    state->warnings_placed = builder_count_warnings(sink->builder);
    state->error->status = ROWMILL_OK;
    sink->stop = chunk->data + (state->is_pausing ? 0 : MIN(stop, chunk->size + 1));
    bool carries_or_counts = state->carried.count > 0 || state->rows_allowed < INT64_MAX;
    sink->needs_slow_begin = carries_or_counts || sink->file_field != NULL;
    sink->adds_only_file_name = !carries_or_counts && sink->file_field != NULL;
    state->api->input_is_checked = !(adapter->flags & ROWMILL_ADAPTER_RAW_BYTES);
    if (state->api->input_is_checked)
        sink_validate_from(sink, chunk->data);
    else
        sink->valid_end = chunk->data + chunk->size;

    *consumed = 0;
    rowmill_status status = adapter->parse(parser, chunk, sink, consumed);
    const char *open_row = sink->row_start;
    sink_abort_row(sink);
    sink_advance_state(sink);
    status = status == ROWMILL_OK ? check_parse(sink, adapter, *consumed, open_row)
                                  : explain_status(sink, adapter, status);
    /* A parse that fails after the last row of a limit has still read all that came before it. */
    const char *consumed_end = chunk->data + (status == ROWMILL_OK ? *consumed : chunk->size);
    if (!sink_count_left_out(sink, consumed_end))
        status = error_out_of_memory(state->error);
    state->chunk = NULL;
    return status;
}
