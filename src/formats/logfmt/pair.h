/* The syntax of logfmt: key=value, key="quoted value" and bare keys, with spaces between them. */
#ifndef FORMATS_LOGFMT_PAIR_H
#define FORMATS_LOGFMT_PAIR_H

#include "base/text.h"

typedef struct {
    rowmill_text key;
    rowmill_text value; /* Without its quotes; `data` is NULL after a bare key. */
    bool has_escapes;
} logfmt_pair;

/* Reads the pair that starts at `*at`, and moves past it and the spaces after it. Returns NULL, or
 * what is wrong, with `*at` at the fault. A line ending or a zero byte must stand at `end`. */
const char *logfmt_read_pair(const char **at, const char *end, logfmt_pair *pair);

#endif
