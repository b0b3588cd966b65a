/* A sink's life, and what a parser keeps in it between chunks. */
#include <stdlib.h>

#include "adapter/sink_control.h"
#include "base/error.h"
#include "table/api/api_state.h"

rowmill_sink *sink_new(rowmill_builder *builder, const sink_settings *settings)
{
    rowmill_sink *sink = calloc(1, sizeof *sink);
    struct sink_state *state = calloc(1, sizeof *state);
    if (sink == NULL || state == NULL || !api_state_allow(builder)) {
        free(sink);
        free(state);
        builder_free(builder);
        return NULL;
    }
    state->settings = *settings;
    state->api = api_state_of(builder);
    *sink = (rowmill_sink){.builder = builder,
                           .max_record_size = (size_t)settings->max_record_size,
                           .forgives = builder_plan(builder)->on_error != ON_ERROR_FAIL,
                           .kernel = settings->kernel,
                           .state = state};
    return sink;
}

rowmill_builder *sink_free(rowmill_sink *sink)
{
    if (sink == NULL)
        return NULL;
    rowmill_builder *builder = sink->builder;
    api_state_remove(builder);
    buffer_free(&sink->state->parser_state);
    buffer_free(&sink->state->next_parser_state);
    buffer_free(&sink->state->file_name);
    carried_free(&sink->state->carried);
    free(sink->state);
    free(sink);
    return builder;
}

void sink_pause(rowmill_sink *sink)
{
    sink->state->is_pausing = true;
    if (sink->state->chunk != NULL)
        sink->stop = sink->state->chunk->data;
}

rowmill_builder *rowmill_sink_builder(rowmill_sink *sink)
{
    return sink->builder;
}

bool sink_enter_file(rowmill_sink *sink, const char *name)
{
    struct sink_state *state = sink->state;
    if (state->settings.file_column == NULL)
        return true;
    state->file_field = carried_find_field(sink->builder, text_of(state->settings.file_column));
    state->file_field->goes_last = true;
    /* A file's name need not be UTF-8, and a column's text must. */
    byte_buffer *shown = &state->file_name;
    shown->size = 0;
    for (rowmill_text rest = text_of(name); rest.size > 0;) {
        rowmill_text valid = text_take_text(&rest, text_find_invalid_utf8(rest));
        unsigned char byte = 0;
        if (!buffer_append(shown, valid.data, valid.size) ||
            (text_take(&rest, &byte, 1) && !buffer_print(shown, "\\x%02X", byte)))
            return false;
    }
    return buffer_reserve(shown, 2 * COPY_SLACK);
}

static rowmill_text take_parser_state(rowmill_text *saved)
{
    uint64_t size = 0;
    if (!text_take(saved, &size, sizeof size) || size > saved->size)
        return TEXT("");
    return text_take_text(saved, size);
}

rowmill_text saved_parser_state(rowmill_text saved)
{
    return take_parser_state(&saved);
}

bool saved_state_carries(rowmill_text saved)
{
    take_parser_state(&saved);
    return saved.size > 0;
}

bool sink_load(rowmill_sink *sink, rowmill_text saved)
{
    if (rowmill_sink_save_state(sink, take_parser_state(&saved)) != ROWMILL_OK)
        return false;
    sink_advance_state(sink);
    return carried_load(&sink->state->carried, sink->builder, saved);
}

bool sink_save(const rowmill_sink *sink, byte_buffer *saved)
{
    const struct sink_state *state = sink->state;
    uint64_t size = state->parser_state.size;
    saved->size = 0;
    if (size == 0 && state->carried.count == 0)
        return true;
    return buffer_append(saved, &size, sizeof size) &&
           buffer_append(saved, state->parser_state.data, size) &&
           carried_save(&state->carried, saved);
}

rowmill_status rowmill_sink_save_state(rowmill_sink *sink, rowmill_text state)
{
    /* The parser may be looking at the old state, or handing it back. */
    byte_buffer *next = &sink->state->next_parser_state;
    next->size = 0;
    sink->state->has_next_state = true;
    return buffer_append(next, state.data, state.size) ? ROWMILL_OK
                                                       : error_out_of_memory(sink->state->error);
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

/* Once guessed values are replaced, the rows that follow are right even if the guess was not. So
 * they start a batch of their own, and only the rows before may have to be parsed again. */
static void note_carry_change(rowmill_sink *sink, uint32_t level)
{
    if (level < sink->state->guessed_levels) {
        sink->state->guessed_levels = level;
        sink_pause(sink);
    }
}

rowmill_status sink_carry(rowmill_sink *sink, uint32_t level, rowmill_text name, rowmill_text text,
                          text_kind kind)
{
    if (sink->row_start != NULL)
        return rowmill_error_set(sink->state->error, ROWMILL_MISUSE,
                                 "the adapter carried a value inside a row");
    note_carry_change(sink, level);
    sink->has_prelude = true;
    if (!carried_set(&sink->state->carried, sink->builder, level, name, text, kind))
        return error_out_of_memory(sink->state->error);
    return ROWMILL_OK;
}

rowmill_status rowmill_sink_carry(rowmill_sink *sink, uint32_t level, rowmill_text name,
                                  rowmill_text text)
{
    if (text_find_invalid_utf8(text) < text.size)
        return rowmill_error_set(sink->state->error, ROWMILL_PARSE_ERROR,
                                 "\"%.*s\" is not UTF-8 (set encoding)", TEXT_ARGS(text));
    return sink_carry(sink, level, name, text, TEXT_PLAIN);
}

void rowmill_sink_drop_carried(rowmill_sink *sink, uint32_t level)
{
    if (sink->has_prelude)
        note_carry_change(sink, level);
    carried_drop_from(&sink->state->carried, level);
}

bool sink_would_hide_carried(const rowmill_sink *sink, uint32_t level, rowmill_text name,
                             rowmill_text text)
{
    return carried_differs_below(&sink->state->carried, level, name, text);
}

void sink_uncarry(rowmill_sink *sink, rowmill_text name)
{
    note_carry_change(sink, carried_remove(&sink->state->carried, name));
}

void sink_declare_carried(rowmill_sink *sink, rowmill_text name)
{
    carried_find_field(sink->builder, name);
}

void rowmill_sink_warn(rowmill_sink *sink, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    builder_warn_list(sink->builder, pattern, arguments);
    va_end(arguments);
}
