/* The sink as the executor sees it: creating one, running an adapter on a chunk, and saving what
 * must pass from one chunk to the next. */
#ifndef ADAPTER_SINK_CONTROL_H
#define ADAPTER_SINK_CONTROL_H

#include "adapter/sink_errors.h"
#include "adapter/sink_state.h"

/* Takes ownership of `builder`. If memory runs out, it frees the builder and returns NULL. */
rowmill_sink *sink_new(rowmill_builder *builder, const sink_settings *settings);

/* Frees the sink, and returns its builder, which the caller then owns. */
rowmill_builder *sink_free(rowmill_sink *sink);

/* Sets the name of the file that is being parsed, which must outlive the sink. Returns false if
 * memory runs out. */
ROWMILL_MUST_CHECK bool sink_enter_file(rowmill_sink *sink, const char *name);

/* A saved state holds all that another sink needs to continue from the same place: the parser's own
 * state and the carried values. These return false if memory runs out. */
ROWMILL_MUST_CHECK bool sink_load(rowmill_sink *sink, rowmill_text saved);
ROWMILL_MUST_CHECK bool sink_save(const rowmill_sink *sink, byte_buffer *saved);

/* Returns the parser's part of a saved state. */
rowmill_text saved_parser_state(rowmill_text saved);

/* Whether a saved state lies within an element that is read in parts (adapter/skeleton.h). */
bool saved_state_has_entered(rowmill_text saved);

/* Whether a saved state has any carried values. */
bool saved_state_carries(rowmill_text saved);

/* Runs the adapter on a chunk, after setting chunk->state. No row begins at or after the index
 * `stop`. A row that the adapter leaves open is discarded. */
ROWMILL_MUST_CHECK rowmill_status sink_parse(rowmill_sink *sink, const rowmill_adapter *adapter,
                                             void *parser, rowmill_chunk *chunk, size_t stop,
                                             size_t *consumed);

/* Makes the state that the parser last saved the one that its next call gets. */
void sink_advance_state(rowmill_sink *sink);

#endif
