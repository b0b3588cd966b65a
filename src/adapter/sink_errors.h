/* Gives a sink's errors their place in the input, and logs those that `on_error` tolerates. The
 * functions that take a sink work on sink->state->error. */
#ifndef ADAPTER_SINK_ERRORS_H
#define ADAPTER_SINK_ERRORS_H

#include <stdarg.h>

#include "adapter/sink_state.h"

/* Whether `at`, which may be any pointer, points into the current chunk or to its end. */
static inline bool sink_is_in_chunk(const rowmill_sink *sink, const char *at)
{
    return (uintptr_t)at - (uintptr_t)sink->state->chunk->data <= sink->state->chunk->size;
}

/* Returns the offset in the input of a byte of the current chunk, or -1 for any other pointer. */
int64_t sink_offset_of(const rowmill_sink *sink, const char *at);

/* Checks the chunk's UTF-8 from `start` on, and moves sink->valid_end to the first invalid byte. */
void sink_validate_from(rowmill_sink *sink, const char *start);

/* Sets the error for the invalid byte at sink->valid_end. */
rowmill_status sink_fail_at_invalid_byte(rowmill_sink *sink);

/* Gives the error the offset of `at`, and returns its status. */
rowmill_status sink_place_error(rowmill_sink *sink, const char *at);

/* Sets the error that an adapter reports at `fault`. A parse error at or after an invalid byte is
 * reported as that byte instead, because a wrong encoding is the likely cause. */
ROWMILL_PRINTF(4, 0)
rowmill_status sink_set_error(rowmill_sink *sink, rowmill_status status, const char *fault,
                              const char *pattern, va_list arguments);

/* Logs the error, adds 1 to `count` and returns ROWMILL_OK. If `max_errors` is used up, it returns
 * the error's status instead. */
rowmill_status sink_log_reject(rowmill_sink *sink, const char *reason, rowmill_text record,
                               int64_t *count);

void reject_log_free(reject_log *log);

/* These fill `error` for a record that exceeds `max_record_size`, and for a byte that is not UTF-8.
 * They return its status. */
rowmill_status error_record_too_large(rowmill_error *error, int64_t max_record_size,
                                      int64_t offset);
rowmill_status error_invalid_utf8(rowmill_error *error, char byte, int64_t offset);

/* The same for a container that exceeds `max_expanded_size`. */
rowmill_status error_expands_too_far(rowmill_error *error, int64_t max_expanded_size);
rowmill_status error_repeats_too_much(rowmill_error *error);
rowmill_status sink_fail_to_expand(rowmill_sink *sink);

#endif
