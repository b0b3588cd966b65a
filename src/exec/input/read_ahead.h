/* A buffer of decoded bytes, for an input that can only be decoded from front to back. It lets
 * several threads read such an input by offset. Functions without a comment behave like those of
 * the same name in decoded_input.h. */
#ifndef EXEC_INPUT_READ_AHEAD_H
#define EXEC_INPUT_READ_AHEAD_H

#include "exec/input/decoded_input.h"

typedef struct read_ahead read_ahead;

/* `stream` must be open before the first read. Both it and `name` must outlive the result. Returns
 * NULL if memory runs out. */
read_ahead *read_ahead_new(text_stream *stream, const char *name,
                           const decoded_input_settings *settings);
void read_ahead_free(read_ahead *ahead);

/* Returns whether the thread that is decoding should stop. */
bool read_ahead_is_cancelled(const read_ahead *ahead);

ROWMILL_MUST_CHECK rowmill_status read_ahead_read(read_ahead *ahead, int64_t offset,
                                                  int64_t patient_until, char *out, size_t size,
                                                  size_t *got, rowmill_error *error);
void read_ahead_resume(read_ahead *ahead);
void read_ahead_release(read_ahead *ahead, int64_t offset);
int64_t read_ahead_line_at(read_ahead *ahead, int64_t offset);
int64_t read_ahead_stored_offset(read_ahead *ahead, int64_t offset);

#endif
