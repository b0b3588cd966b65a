/* Where rows begin and end, and what `on_error` does with the bad ones. */
#include <stdio.h>
#include <stdlib.h>

#include "adapter/sink_control.h"
#include "base/error.h"
#include "table/api/api_state.h"

/* A copy in the log for every bad value would be quadratic in the size of the record. */
enum { MAX_RECORD_COPIES = 100 };

static const char *chunk_end(const rowmill_sink *sink)
{
    return sink->state->chunk->data + sink->state->chunk->size;
}

static bool is_in_chunk(const rowmill_sink *sink, const char *at)
{
    return (uintptr_t)at - (uintptr_t)sink->state->chunk->data <= sink->state->chunk->size;
}

static int64_t offset_of(const rowmill_sink *sink, const char *at)
{
    const rowmill_chunk *chunk = sink->state->chunk;
    return is_in_chunk(sink, at) ? chunk->offset + (at - chunk->data) : -1;
}

static void validate_from(rowmill_sink *sink, const char *start)
{
    sink->valid_end =
        start + KERNEL_PICK(find_invalid_utf8, sink->kernel)(text_between(start, chunk_end(sink)));
}

rowmill_status error_invalid_utf8(rowmill_error *error, char byte, int64_t offset)
{
    rowmill_error_set(
        error, ROWMILL_PARSE_ERROR,
        "the byte 0x%02X is not UTF-8 (set encoding to the file's, such as \"windows-1252\")",
        (unsigned char)byte);
    error->offset = offset;
    return ROWMILL_PARSE_ERROR;
}

static rowmill_status fail_at_invalid_byte(rowmill_sink *sink)
{
    return error_invalid_utf8(sink->state->error, *sink->valid_end,
                              offset_of(sink, sink->valid_end));
}

static rowmill_status place_error(rowmill_sink *sink, const char *at)
{
    sink->state->error->offset = offset_of(sink, at);
    return sink->state->error->status;
}

int64_t sink_records_read(const rowmill_sink *sink)
{
    const rowmill_builder *builder = sink->builder;
    return builder->row->length + builder_count_filtered(builder) + sink->state->log->rows_rejected;
}

bool sink_has_all_rows(const rowmill_sink *sink)
{
    const struct sink_state *state = sink->state;
    int64_t rows = UNLIKELY(state->settings.counts_all_records) ? sink_records_read(sink)
                                                                : sink->builder->row->length;
    return rows >= state->rows_allowed;
}

static void close_row(rowmill_sink *sink)
{
    sink->row_start = NULL;
    api_state_note_row(sink->state->api, false);
}

bool sink_begin_row_slow(rowmill_sink *sink, const char *start)
{
    struct sink_state *state = sink->state;
    rowmill_builder *builder = sink->builder;
    /* An invalid byte between rows is reported once the parser has stopped past it. */
    if (start >= sink->stop || start > sink->valid_end || sink_has_all_rows(sink)) {
        state->refused_row = true;
        return false;
    }
    sink->row_start = start;
    builder_begin_row(builder);
    carried_put(&state->carried, builder);
    if (state->file_field != NULL)
        carried_put_text(builder, state->file_field, buffer_text(&state->file_name), TEXT_STRING);
    return true;
}

bool rowmill_sink_begin_row(rowmill_sink *sink, const char *start)
{
    sink_abort_row(sink);
    bool is_open = sink_begin_row(sink, start);
    api_state_note_row(sink->state->api, is_open);
    return is_open;
}

void sink_abort_row(rowmill_sink *sink)
{
    if (sink->row_start != NULL)
        builder_retry_row(sink->builder);
    close_row(sink);
}

/* Forgives what state->error describes, if the budget allows. */
static rowmill_status log_reject(rowmill_sink *sink, const char *reason, rowmill_text record,
                                 int64_t *count)
{
    struct sink_state *state = sink->state;
    reject_log *log = state->log;
    rowmill_error *error = state->error;
    if (log->rows_rejected + log->values_nulled >= state->errors_allowed) {
        size_t used = strlen(error->message);
        (void)snprintf(error->message + used, sizeof error->message - used,
                       "; that is more errors than max_errors allows");
        return error->status;
    }
    ++*count;
    if (log->rejects.count > 0 && !state->settings.logs_all_rejects)
        return ROWMILL_OK;
    reject entry = {
        .offset = error->offset,
        .column_path = arena_copy(&log->memory, text_of(error->column)).data,
        .reason = arena_copy(&log->memory, text_of(reason)).data,
        .record = arena_copy(&log->memory, state->settings.logs_all_rejects ? record : TEXT(""))};
    if (entry.column_path == NULL || entry.reason == NULL || entry.record.data == NULL ||
        !ARRAY_PUSH(&log->rejects, entry))
        return error_out_of_memory(error);
    return ROWMILL_OK;
}

/* Rejects the record for what state->error describes. */
static rowmill_status reject_record(rowmill_sink *sink, const char *start, const char *end)
{
    struct sink_state *state = sink->state;
    if (sink->row_start != NULL)
        builder_abort_row(sink->builder);
    close_row(sink);
    if (sink->valid_end < start)
        return fail_at_invalid_byte(sink);
    if (!sink->forgives || sink_has_all_rows(sink))
        return state->error->status;
    /* No `on_error` forgives this, and left for later it would be blamed on another place. */
    if (builder_take_failure(sink->builder, state->error) != ROWMILL_OK)
        return place_error(sink, start);
    if (end > sink->valid_end)
        validate_from(sink, end);
    return log_reject(sink, state->error->message, text_between(start, end),
                      &state->log->rows_rejected);
}

/* A wrong encoding explains whatever goes wrong from there on. */
ROWMILL_PRINTF(4, 0)
static rowmill_status describe_fault(rowmill_sink *sink, rowmill_status status, const char *fault,
                                     const char *pattern, va_list arguments)
{
    if (status == ROWMILL_PARSE_ERROR && is_in_chunk(sink, fault) && fault >= sink->valid_end &&
        sink->valid_end < chunk_end(sink))
        return fail_at_invalid_byte(sink);
    error_set_list(sink->state->error, status, pattern, arguments);
    return place_error(sink, fault);
}

rowmill_status rowmill_sink_reject(rowmill_sink *sink, const char *start, const char *fault,
                                   const char *end, const char *pattern, ...)
{
    if (!is_in_chunk(sink, start) || !is_in_chunk(sink, end) || end < start)
        return rowmill_error_set(sink->state->error, ROWMILL_MISUSE,
                                 "the adapter rejected bytes outside its chunk");
    va_list arguments;
    va_start(arguments, pattern);
    describe_fault(sink, ROWMILL_PARSE_ERROR, fault, pattern, arguments);
    va_end(arguments);
    return reject_record(sink, start, end);
}

rowmill_status rowmill_sink_fail(rowmill_sink *sink, rowmill_status status, const char *fault,
                                 const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    status = describe_fault(sink, status, fault, pattern, arguments);
    va_end(arguments);
    return status;
}

rowmill_status error_record_too_large(rowmill_error *error, int64_t max_record_size, int64_t offset)
{
    rowmill_error_set(error, ROWMILL_LIMIT_ERROR,
                      "a record is larger than %lld bytes (look for an unclosed quote, tag or "
                      "comment here, or raise max_record_size)",
                      (long long)max_record_size);
    error->offset = offset;
    return ROWMILL_LIMIT_ERROR;
}

/* Reports the faults of a row that has passed the filter; ROWMILL_OK if they are forgiven. */
static rowmill_status account_for_faults(rowmill_sink *sink, const cell_fault *faults, size_t count,
                                         rowmill_text record, bool skips)
{
    struct sink_state *state = sink->state;
    for (size_t i = 0; i < count; i++) {
        const cell_fault *fault = &faults[i];
        fault_describe(fault, state->error);
        /* Text that was decoded, or carried, has no place of its own. */
        rowmill_status status =
            place_error(sink, is_in_chunk(sink, fault->at) ? fault->at : record.data);
        if (sink->forgives)
            status = log_reject(sink, fault->reason, i < MAX_RECORD_COPIES ? record : TEXT(""),
                                skips ? &state->log->rows_rejected : &state->log->values_nulled);
        if (status != ROWMILL_OK || skips)
            return status;
    }
    return ROWMILL_OK;
}

static rowmill_status keep_row(rowmill_sink *sink, rowmill_text record)
{
    rowmill_builder *builder = sink->builder;
    size_t fault_count = 0;
    const cell_fault *faults =
        builder->may_have_faults ? builder_row_faults(builder, &fault_count) : NULL;
    if (fault_count > 0 && !sink->state->settings.overlooks_faults) {
        bool skips = builder_plan(builder)->on_error != ON_ERROR_NULL;
        rowmill_status status = account_for_faults(sink, faults, fault_count, record, skips);
        if (status != ROWMILL_OK || skips) {
            builder_abort_row(builder);
            return status;
        }
    }
    if (builder_commit_row(builder))
        return ROWMILL_OK;
    return builder_take_failure(builder, sink->state->error);
}

rowmill_status sink_end_row_slow(rowmill_sink *sink, const char *end)
{
    rowmill_builder *builder = sink->builder;
    const char *start = sink->row_start;
    if (UNLIKELY((size_t)(end - start) > sink->max_record_size))
        return error_record_too_large(sink->state->error, (int64_t)sink->max_record_size,
                                      offset_of(sink, start));
    if (UNLIKELY(end > sink->valid_end)) {
        fail_at_invalid_byte(sink);
        return reject_record(sink, start, end);
    }
    sink->row_start = NULL;
    rowmill_status status = ROWMILL_OK;
    switch (builder_judge_row(builder)) {
    case ROW_FILTERED:
        break;
    case ROW_FAILED:
        builder_take_failure(builder, sink->state->error);
        return place_error(sink, start);
    case ROW_PASSED:
        status = keep_row(sink, text_between(start, end));
        break;
    }
    if (UNLIKELY(builder->needs_care) && builder_is_full(builder))
        sink_pause(sink);
    return status;
}

rowmill_status rowmill_sink_end_row(rowmill_sink *sink, const char *end)
{
    struct api_state *calls = sink->state->api;
    if (sink->row_start == NULL || calls->open.count > 0 || !is_in_chunk(sink, end) ||
        end < sink->row_start)
        return rowmill_error_set(
            sink->state->error, ROWMILL_MISUSE,
            "the adapter ended a row that is not open, or has an open struct or list");
    api_state_note_row(calls, false);
    return sink_end_row(sink, end);
}

/* An adapter may hand back a status that a put gave it, with no error filled. */
static rowmill_status explain(rowmill_sink *sink, const rowmill_adapter *adapter,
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

rowmill_status sink_parse(rowmill_sink *sink, const rowmill_adapter *adapter, void *parser,
                          rowmill_chunk *chunk, size_t stop, size_t *consumed)
{
    struct sink_state *state = sink->state;
    chunk->state = buffer_text(&state->parser_state);
    state->chunk = chunk;
    state->refused_row = false;
    state->error->status = ROWMILL_OK;
    sink->stop = chunk->data + (state->is_pausing ? 0 : MIN(stop, chunk->size + 1));
    sink->has_prelude =
        state->carried.count > 0 || state->file_field != NULL || state->rows_allowed < INT64_MAX;
    validate_from(sink, chunk->data);

    *consumed = 0;
    rowmill_status status = adapter->parse(parser, chunk, sink, consumed);
    const char *open_row = sink->row_start;
    sink_abort_row(sink);
    sink_advance_state(sink);
    if (status != ROWMILL_OK)
        status = explain(sink, adapter, status);
    else if (builder_take_failure(sink->builder, state->error) != ROWMILL_OK)
        status = place_error(sink, open_row);
    else if (*consumed > chunk->size)
        status = rowmill_error_set(state->error, ROWMILL_MISUSE,
                                   "the %s adapter consumed more than its chunk", adapter->name);
    else if (chunk->data + *consumed > sink->valid_end)
        status = fail_at_invalid_byte(sink);
    state->chunk = NULL;
    return status;
}

void reject_log_free(reject_log *log)
{
    free(log->rejects.items);
    arena_free(&log->memory);
    *log = (reject_log){0};
}
