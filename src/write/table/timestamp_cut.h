/* Cutting timestamps to the option `timestamp_unit`. Schemas and arrays are never changed. The
 * results are shallow copies in an arena, which last as long as it and their originals do, and are
 * not released. */
#ifndef WRITE_TABLE_TIMESTAMP_CUT_H
#define WRITE_TABLE_TIMESTAMP_CUT_H

#include "base/buffer.h"
#include "value/type.h"

/* What to do to one field. */
typedef struct timestamp_cut {
    bool is_needed;     /* If set, the field or one inside it is cut. */
    int64_t divisor;    /* 0 unless the field itself is cut. */
    size_t offset_size; /* 0 unless the field is a list. */
    struct timestamp_cut *children;
} timestamp_cut;

/* Both return false if memory runs out. */

ROWMILL_MUST_CHECK bool timestamp_cut_plan(const struct ArrowSchema *arrow, time_unit unit,
                                           arena *memory, timestamp_cut *cut,
                                           struct ArrowSchema *result);

/* Adds to `changed_count` the values that lose digits other than zeros. */
ROWMILL_MUST_CHECK bool timestamp_cut_apply(const timestamp_cut *cut,
                                            const struct ArrowArray *array, arena *memory,
                                            struct ArrowArray *result, int64_t *changed_count);

#endif
