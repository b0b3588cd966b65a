#include "adapter/sink_errors.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"

static const char *chunk_end(const rowmill_sink *sink)
{
    return sink->state->chunk->data + sink->state->chunk->size;
}

int64_t sink_offset_of(const rowmill_sink *sink, const char *at)
{
    const rowmill_chunk *chunk = sink->state->chunk;
    return sink_is_in_chunk(sink, at) ? chunk->offset + (at - chunk->data) : -1;
}

/* A chunk may end in the middle of a character, which no row of that chunk can then hold. */
static bool has_invalid_byte(const rowmill_sink *sink)
{
    enum { LONGEST_CHARACTER = 4 };
    const char *at = sink->valid_end;
    while (!sink->state->chunk->ends_file && at < chunk_end(sink) && (unsigned char)*at >= 0x80 &&
           at - sink->valid_end < LONGEST_CHARACTER - 1)
        at++;
    return at < chunk_end(sink);
}

void sink_validate_from(rowmill_sink *sink, const char *start)
{
    sink->valid_end =
        start + KERNEL_PICK(find_invalid_utf8, sink->kernel)(text_between(start, chunk_end(sink)));
    if (builder_plan(sink->builder)->on_error == ON_ERROR_NULL)
        builder_check_text(sink->builder, has_invalid_byte(sink));
}

rowmill_status error_invalid_utf8(rowmill_error *error, char byte, int64_t offset)
{
    rowmill_error_set(error, ROWMILL_PARSE_ERROR, INVALID_UTF8_MESSAGE, (unsigned char)byte);
    error->offset = offset;
    return ROWMILL_PARSE_ERROR;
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

rowmill_status error_expands_too_far(rowmill_error *error, int64_t max_expanded_size)
{
    return rowmill_error_set(
        error, ROWMILL_LIMIT_ERROR,
        "it expands to more than %lld bytes (if you trust it, raise max_expanded_size)",
        (long long)max_expanded_size);
}

rowmill_status error_repeats_too_much(rowmill_error *error)
{
    return rowmill_error_set(error, ROWMILL_LIMIT_ERROR,
                             "its rows expand to more than max_expanded_size allows (if you trust "
                             "it, raise that)");
}

rowmill_status sink_fail_to_expand(rowmill_sink *sink)
{
    return error_repeats_too_much(sink->state->error);
}

rowmill_status sink_fail_at_invalid_byte(rowmill_sink *sink)
{
    return error_invalid_utf8(sink->state->error, *sink->valid_end,
                              sink_offset_of(sink, sink->valid_end));
}

rowmill_status sink_place_error(rowmill_sink *sink, const char *at)
{
    sink->state->error->offset = sink_offset_of(sink, at);
    sink->state->error->line = sink->state->record_number;
    return sink->state->error->status;
}

rowmill_status sink_set_error(rowmill_sink *sink, rowmill_status status, const char *fault,
                              const char *pattern, va_list arguments)
{
    if (status == ROWMILL_PARSE_ERROR && sink_is_in_chunk(sink, fault) &&
        fault >= sink->valid_end && sink->valid_end < chunk_end(sink))
        return sink_fail_at_invalid_byte(sink);
    error_set_list(sink->state->error, status, pattern, arguments);
    return sink_place_error(sink, fault);
}

rowmill_status sink_log_reject(rowmill_sink *sink, const char *reason, rowmill_text record,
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
        .line = state->record_number,
        .offset = error->offset,
        .column_path = arena_copy(&log->memory, text_of(error->column)).data,
        .reason = arena_copy(&log->memory, text_of(reason)).data,
        .record = arena_copy(&log->memory, state->settings.logs_all_rejects ? record : TEXT(""))};
    if (entry.column_path == NULL || entry.reason == NULL || entry.record.data == NULL ||
        !ARRAY_PUSH(&log->rejects, entry))
        return error_out_of_memory(error);
    return ROWMILL_OK;
}

void reject_log_free(reject_log *log)
{
    free(log->rejects.items);
    arena_free(&log->memory);
    *log = (reject_log){0};
}
