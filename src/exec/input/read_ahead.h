/* The decoded bytes of an input that can only be read front to back, from the first that is not
 * released to a little past the last that was asked for. The functions are those of feed.h. */
#ifndef EXEC_INPUT_READ_AHEAD_H
#define EXEC_INPUT_READ_AHEAD_H

#include "exec/input/decoded_input.h"

typedef struct read_ahead read_ahead;

/* Reads `text`, which must be open by the first read and outlive the queue, as must `name`. NULL if
 * memory runs out. */
read_ahead *read_ahead_new(content *text, const char *name, const decoded_input_settings *settings);
void read_ahead_free(read_ahead *queue);

/* Whether the thread that is decoding should stop. */
bool read_ahead_is_cancelled(const read_ahead *queue);

ROWMILL_MUST_CHECK rowmill_status read_ahead_read(read_ahead *queue, int64_t offset, char *out,
                                                  size_t size, size_t *got, rowmill_error *error);
void read_ahead_release(read_ahead *queue, int64_t offset);
int64_t read_ahead_line_at(read_ahead *queue, int64_t offset);
int64_t read_ahead_stored_offset(read_ahead *queue, int64_t offset);

#endif
