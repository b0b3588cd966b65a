/* How the sink counts values outside the rows. A parser may see a value and then stop short of it,
 * and the value is then parsed again with the next chunk. So the sink only notes each value, and
 * counts it once the parse has consumed it. */
#ifndef ADAPTER_SINK_LEFT_OUT_H
#define ADAPTER_SINK_LEFT_OUT_H

#include "adapter/sink_state.h"

/* Counts the noted values that lie before `consumed_end`, and forgets the others. Returns false if
 * memory ran out while they were noted. */
ROWMILL_MUST_CHECK bool sink_count_left_out(rowmill_sink *sink, const char *consumed_end);

#endif
