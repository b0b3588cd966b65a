/* Counts the values outside the rows that the `context` option holds and no row has got yet. A
 * value may have several holders, such as two columns, or a column and a struct around it. It is
 * forgotten once a row gets any of them, and is left out once all of them have been dropped.
 *
 * The counts lie in one byte buffer, because they are part of a parser's state. */
#ifndef ADAPTER_PENDING_VALUES_H
#define ADAPTER_PENDING_VALUES_H

#include "adapter/sink.h"
#include "base/buffer.h"

typedef uint64_t value_holder;

/* Counts one value, whose `path` and `is_expected` are as for rowmill_sink_leave_out. Returns false
 * if memory runs out. */
ROWMILL_MUST_CHECK bool pending_add(byte_buffer *pending, const value_holder *holders,
                                    size_t holder_count, rowmill_text path, bool is_expected);

/* A row has got what `holder` holds. */
void pending_use(byte_buffer *pending, value_holder holder);

/* Reports the values that had no other holder to the sink, as left out. */
void pending_drop(byte_buffer *pending, value_holder holder, rowmill_sink *sink);

#endif
