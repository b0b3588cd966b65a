/* How deep the calling thread may recurse. Columns, types and filters are trees that are visited
 * recursively, and the input decides their depth. The library's own threads have room for the
 * largest `max_depth`, but a caller's thread may have as little as 128 KiB. */
#ifndef BASE_STACK_H
#define BASE_STACK_H

#include <string.h>

#include "rowmill/common.h"

#define STACK_DEPTH_MESSAGE                                                          \
    "nested too deep for the stack of this thread (use a thread with a larger one, " \
    "or give the deep column the type raw)"

/* The number of levels of nesting that this thread's stack has room for. It asks the system. */
int64_t stack_depth_limit(void);

/* Whether the stack has room for `depth` levels. It costs nothing at ordinary depths. */
static inline bool stack_holds_depth(int64_t depth)
{
    enum { ALWAYS_HELD = 16 };
    return depth <= ALWAYS_HELD || depth <= stack_depth_limit();
}

static inline rowmill_status fail_as_too_deep_for_stack(rowmill_error *error)
{
    return rowmill_error_set(error, ROWMILL_LIMIT_ERROR, STACK_DEPTH_MESSAGE);
}

static inline bool is_too_deep_for_stack(const rowmill_error *error)
{
    return strstr(error->message, STACK_DEPTH_MESSAGE) != NULL;
}

#endif
