/* Catches the mistakes of a plug-in that would lose or repeat rows without a word. Only the public
 * functions of the sink keep this record, so the inlined ones of sink.h pay nothing for it. */
#ifndef ADAPTER_SINK_MISUSE_H
#define ADAPTER_SINK_MISUSE_H

#include "rowmill/adapter.h"

/* What the adapter has done in one call of `parse`. A zeroed struct has seen nothing. */
typedef struct {
    const char *last_begun; /* The start of the latest row. */
    const char *last_ended; /* The start of the latest row that was ended. */
    const char *refused;    /* The start of the first row that the sink refused. */
    const char *abandoned;  /* The start of the first row that was neither ended nor rejected. */
    bool has_failed;        /* The sink has given it a status to return. */
} parse_record;

/* Returns what is wrong with a parse that has succeeded and consumed the bytes before
 * `consumed_end`, in words that follow "the adapter", or NULL. If `cannot_repeat` is set, no later
 * parse will give the same rows again, even if some of their bytes are not consumed. */
const char *parse_record_find_mistake(const parse_record *record, const char *consumed_end,
                                      bool cannot_repeat);

#endif
