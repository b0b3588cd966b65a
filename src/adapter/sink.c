/* The sink stands between a parser and the builder, and does for every format what none should have
 * to repeat: it checks UTF-8 and the size of records, adds carried values, applies `on_error` and
 * stops the parser when a batch is complete.
 *
 * A row costs only a few comparisons, because most of that is reduced to two pointers into the
 * chunk:
 *
 *   chunk->data          row_start          stop          valid_end          end of the chunk
 *        |------------------|----------------|----------------|--------------------|
 *                                     no row begins      no row may extend
 *                                     from here on       past this byte
 *
 * Either of the two may come first. A row that fails a comparison takes the slow paths here. */
#include "adapter/sink.h"

#include <assert.h>

#include "adapter/sink_errors.h"
#include "adapter/sink_state.h"
#include "base/error.h"
#include "table/api/api_state.h"
#include "table/row/wanted_fields.h"

/* Only so many faults of one row log a copy of its record. Without a limit, the log could grow with
 * the square of the record's size. */
enum { MAX_RECORD_COPIES = 100 };

/* Gives the builder's new warnings the line of `at`, unless that is NULL. */
static void place_new_warnings(rowmill_sink *sink, const char *at)
{
    struct sink_state *state = sink->state;
    size_t first_new = state->warnings_placed;
    state->warnings_placed = builder_count_warnings(sink->builder);
    if (LIKELY(state->warnings_placed == first_new) || state->settings.find_line == NULL ||
        state->chunk == NULL || !sink_is_in_chunk(sink, at))
        return;
    int64_t line = state->record_number;
    if (line == 0)
        line = state->settings.find_line(state->settings.context, sink_offset_of(sink, at));
    if (line > 0)
        builder_place_warnings(sink->builder, first_new, state->file, line);
}

static void close_row(rowmill_sink *sink)
{
    if (sink->row_start != NULL)
        place_new_warnings(sink, sink->row_start);
    sink->row_start = NULL;
    sink->state->skeleton.is_record_final = false;
    api_state_set_row_open(sink->state->api, false);
}

static bool begin_row_unless(rowmill_sink *sink, const char *start, bool must_stop)
{
    struct sink_state *state = sink->state;
    rowmill_builder *builder = sink->builder;
    if (must_stop || sink_refuses_row(sink, start)) {
        state->refused_row = true;
        return false;
    }
    sink->row_start = start;
    builder_begin_row(builder);
    /* The record goes into a row that has its carried values already. */
    if (skeleton_holds_row(&state->skeleton))
        return true;
    carried_put(&state->carried, builder);
    if (sink->file_field != NULL)
        carried_put_text(builder, sink->file_field, sink->file_name, TEXT_STRING);
    return true;
}

bool sink_begin_row_slow(rowmill_sink *sink, const char *start)
{
    return begin_row_unless(sink, start, start >= sink->stop);
}

bool sink_skim_carried(rowmill_sink *sink)
{
    rowmill_builder *builder = sink->builder;
    return !sink_has_all_rows(sink) && carried_skim(&sink->state->carried, builder) &&
           (sink->file_field == NULL ||
            builder_skim_text(builder, sink->file_field, sink->file_name, TEXT_STRING));
}

bool sink_begin_further_row(rowmill_sink *sink, const char *start)
{
    return begin_row_unless(sink, start, false);
}

bool rowmill_sink_begin_row(rowmill_sink *sink, const char *start)
{
    parse_record *record = &sink->state->record;
    if (UNLIKELY(sink->row_start != NULL)) {
        if (start != sink->row_start && record->abandoned == NULL)
            record->abandoned = sink->row_start;
        sink_abort_row(sink);
    }
    bool is_open = UNLIKELY(start == record->last_begun) ? sink_begin_further_row(sink, start)
                                                         : sink_begin_row(sink, start);
    if (LIKELY(is_open))
        record->last_begun = start;
    else if (record->refused == NULL)
        record->refused = start;
    api_state_set_row_open(sink->state->api, is_open);
    return is_open;
}

void rowmill_sink_number_record(rowmill_sink *sink, int64_t number)
{
    sink->state->record_number = MAX(number, 0);
}

bool rowmill_sink_wants_rest(const rowmill_sink *sink)
{
    /* A column that holds a carried value may yet get the row's own. */
    return sink->state->carried.count > 0 ? !builder_rejects_row(sink->builder)
                                          : builder_wants_more_fields(sink->builder);
}

/* Notes a status that `parse` must return, so that it cannot get lost. */
static rowmill_status pass_on(rowmill_sink *sink, rowmill_status status)
{
    if (UNLIKELY(status != ROWMILL_OK))
        sink->state->record.has_failed = true;
    return status;
}

void sink_abort_row(rowmill_sink *sink)
{
    if (sink->row_start != NULL)
        builder_retry_row(sink->builder);
    close_row(sink);
}

/* Skips the record because of the error in state->error, or returns that error if `on_error` does
 * not allow it. */
static rowmill_status reject_record(rowmill_sink *sink, const char *start, const char *end)
{
    struct sink_state *state = sink->state;
    if (sink->row_start != NULL)
        builder_abort_row(sink->builder);
    close_row(sink);
    if (sink->valid_end < start)
        return sink_fail_at_invalid_byte(sink);
    if (!sink->skips_bad_records || sink_has_all_rows(sink))
        return state->error->status;
    /* `on_error` never tolerates a failure of the builder. It is reported now, because later it
     * would be given the wrong place. */
    if (builder_take_failure(sink->builder, state->error) != ROWMILL_OK)
        return sink_place_error(sink, start);
    if (end > sink->valid_end)
        sink_validate_from(sink, end);
    return sink_log_reject(sink, state->error->message, text_between(start, end),
                           &state->log->rows_rejected);
}

rowmill_status rowmill_sink_reject(rowmill_sink *sink, const char *start, const char *fault,
                                   const char *end, const char *pattern, ...)
{
    if (!sink_is_in_chunk(sink, start) || !sink_is_in_chunk(sink, end) || end < start)
        return rowmill_error_set(sink->state->error, ROWMILL_MISUSE,
                                 "the adapter rejected bytes outside its chunk");
    va_list arguments;
    va_start(arguments, pattern);
    sink_set_error(sink, ROWMILL_PARSE_ERROR, fault, pattern, arguments);
    va_end(arguments);
    return pass_on(sink, reject_record(sink, start, end));
}

rowmill_status rowmill_sink_fail(rowmill_sink *sink, rowmill_status status, const char *fault,
                                 const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    status = sink_set_error(sink, status, fault, pattern, arguments);
    va_end(arguments);
    return status;
}

/* Applies `on_error` to the faults of a row that has passed the filter. Returns ROWMILL_OK if they
 * are tolerated. If the row is to be skipped, only its first fault counts. */
static rowmill_status account_for_faults(rowmill_sink *sink, const cell_fault *faults, size_t count,
                                         rowmill_text record, bool skips)
{
    struct sink_state *state = sink->state;
    for (size_t i = 0; i < count; i++) {
        const cell_fault *fault = &faults[i];
        fault_describe(fault, state->error);
        /* Text that was decoded or carried is not in the chunk, so the error points to its
         * record. */
        rowmill_status status =
            sink_place_error(sink, sink_is_in_chunk(sink, fault->at) ? fault->at : record.data);
        /* The rejects file promises no column for a record that is not UTF-8, so the reason
         * names it. */
        const char *reason = fault->reason;
        if (record.data + record.size > sink->valid_end) {
            reason = state->error->message;
            state->error->column[0] = '\0';
        }
        if (sink->skips_bad_records)
            status =
                sink_log_reject(sink, reason, i < MAX_RECORD_COPIES ? record : TEXT(""),
                                skips ? &state->log->rows_rejected : &state->log->values_nulled);
        if (status != ROWMILL_OK || skips)
            return status;
    }
    return ROWMILL_OK;
}

/* Commits a row that has passed the filter, unless its faults prevent that. */
static rowmill_status keep_row(rowmill_sink *sink, rowmill_text record)
{
    rowmill_builder *builder = sink->builder;
    size_t fault_count = 0;
    const cell_fault *faults =
        builder->may_have_faults ? builder_row_faults(builder, &fault_count) : NULL;
    if (fault_count > 0 && !sink->state->settings.ignores_faults) {
        bool skips = builder_plan(builder)->on_error != ON_ERROR_NULL &&
                     !sink->state->skeleton.is_record_final;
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

rowmill_status sink_fail_too_large(rowmill_sink *sink, const char *start)
{
    return error_record_too_large(sink->state->error, (int64_t)sink->max_record_size,
                                  sink_offset_of(sink, start));
}

rowmill_status sink_end_row_slow(rowmill_sink *sink, const char *end)
{
    assert(sink->row_start != NULL);
    rowmill_builder *builder = sink->builder;
    const char *start = sink->row_start;
    if (UNLIKELY((size_t)(end - start) > sink->max_record_size))
        return sink_fail_too_large(sink, start);
    bool has_invalid_byte = end > sink->valid_end;
    if (UNLIKELY(has_invalid_byte) && !builder_checks_text(builder)) {
        rowmill_status status = sink_fail_at_invalid_byte(sink);
        return sink->state->skeleton.is_record_final ? status : reject_record(sink, start, end);
    }
    sink->row_start = NULL;
    rowmill_status status = ROWMILL_OK;
    switch (builder_filter_row(builder)) {
    case ROW_FILTERED:
        break;
    case ROW_FAILED:
        builder_take_failure(builder, sink->state->error);
        return sink_place_error(sink, start);
    case ROW_PASSED:
        status = keep_row(sink, text_between(start, end));
        break;
    }
    sink->state->skeleton.is_record_final = false;
    place_new_warnings(sink, start);
    if (UNLIKELY(has_invalid_byte))
        sink_validate_from(sink, end);
    if (UNLIKELY(builder->needs_slow_path) && builder_is_full(builder))
        sink_pause(sink);
    return status;
}

rowmill_status rowmill_sink_end_row(rowmill_sink *sink, const char *end)
{
    struct api_state *calls = sink->state->api;
    if (sink->row_start == NULL || calls->open.count > 0 || !sink_is_in_chunk(sink, end) ||
        end < sink->row_start)
        return pass_on(
            sink, rowmill_error_set(
                      sink->state->error, ROWMILL_MISUSE,
                      "the adapter ended a row that is not open, or has an open struct or list"));
    api_state_set_row_open(calls, false);
    sink->state->record.last_ended = sink->row_start;
    return pass_on(sink, sink_end_row(sink, end));
}

rowmill_builder *rowmill_sink_builder(rowmill_sink *sink)
{
    return sink->builder;
}

rowmill_status rowmill_sink_save_state(rowmill_sink *sink, rowmill_text state)
{
    /* The new state goes to a second buffer, because the parser may still be reading the old one,
     * and `state` may even point into it. */
    byte_buffer *next = &sink->state->next_parser_state;
    next->size = 0;
    sink->state->has_next_state = true;
    return buffer_append(next, state.data, state.size) ? ROWMILL_OK
                                                       : error_out_of_memory(sink->state->error);
}

/* Once the input replaces a guessed value, the rows that follow are right even if the guess was
 * wrong. So they start a new batch, and only the rows before them may have to be parsed again. */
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
    sink->needs_slow_begin = true;
    sink->adds_only_file_name = false;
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
    if (sink->needs_slow_begin)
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
    carried_find_field(sink->builder, name, sink->state->carried.are_elements);
}

ROWMILL_PRINTF(3, 0)
static void warn_at(rowmill_sink *sink, const char *at, const char *pattern, va_list arguments)
{
    place_new_warnings(sink, sink->row_start);
    builder_warn_list(sink->builder, pattern, arguments);
    place_new_warnings(sink, at);
}

void rowmill_sink_warn(rowmill_sink *sink, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    warn_at(sink, sink->row_start, pattern, arguments);
    va_end(arguments);
}

void rowmill_sink_warn_at(rowmill_sink *sink, const char *at, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    warn_at(sink, at, pattern, arguments);
    va_end(arguments);
}
