/* Gives the columns of a table distinct names. */
#ifndef BASE_DISTINCT_NAMES_H
#define BASE_DISTINCT_NAMES_H

#include "base/buffer.h"

/* Replaces an empty name by column_N, and appends _2, _3 and so on to a repeated one. The new names
 * live in `memory`. Returns false if that runs out. */
ROWMILL_MUST_CHECK bool names_make_distinct(rowmill_text *names, size_t count, arena *memory);

#endif
