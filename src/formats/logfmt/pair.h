/* The syntax of logfmt: key=value, key="quoted value" and bare keys, with spaces between them. */
#ifndef FORMATS_LOGFMT_PAIR_H
#define FORMATS_LOGFMT_PAIR_H

#include "base/text.h"

typedef struct {
    rowmill_text key;
    rowmill_text value; /* The value without its quotes. For a bare key, `data` is NULL. */
    bool has_escapes;
} logfmt_pair;

/* Reads the pair at `*at`, and moves past it and the spaces after it. Returns NULL on success.
 * Otherwise it returns a message and leaves `*at` at the fault. The byte at `end` must be a line
 * end or zero. */
const char *logfmt_read_pair(const char **at, const char *end, logfmt_pair *pair);

#endif
