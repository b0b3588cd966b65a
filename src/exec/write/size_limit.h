/* Appending rows under `max_file_size`: finding how many of them the current file can take. */
#ifndef EXEC_WRITE_SIZE_LIMIT_H
#define EXEC_WRITE_SIZE_LIMIT_H

#include "exec/write/table_writer.h"

/* Works like table_writer_append, but `array` is always needed. If there is a limit, the output
 * must be a folder's, and it goes on to the next part whenever one is full. A part passes the limit
 * only if it has just one row. */
ROWMILL_MUST_CHECK rowmill_status append_within_limit(table_writer *writer, encoded_batch *encoded,
                                                      const struct ArrowArray *array,
                                                      rowmill_error *error);

#endif
