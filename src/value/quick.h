/* Inline readers for the usual spelling of each type.
 *
 * A quick reader accepts only text that would teach its column's evidence nothing, and gives what
 * value_read gives. It may decline any text; the caller then takes the general path. Each may read
 * up to 32 bytes from the start of the text, whatever its size. */
#ifndef VALUE_QUICK_H
#define VALUE_QUICK_H

#include "base/compiler.h"
#include "value/evidence.h"

typedef enum {
    QUICK_NONE,
    QUICK_BOOL,
    QUICK_INT64,
    QUICK_FLOAT64,
    QUICK_DATE,
    QUICK_TIMESTAMP
} quick_reader;

/* What a column has already seen, and so may take quickly. */
typedef struct {
    uint8_t integer_digits;
    uint8_t scale;
    uint8_t flags;
    uint8_t spare;
} quick_bounds;

/* The reader for a column of `type`. `seen` is NULL if the type is declared or frozen by a user. */
quick_reader quick_choose(value_type type, const evidence *seen, const spelling *written,
                          quick_bounds *bounds);

HOT_INLINE bool quick_bool(rowmill_text text, bool *out);
HOT_INLINE bool quick_int64(rowmill_text text, quick_bounds bounds, int64_t *out);
HOT_INLINE bool quick_float64(rowmill_text text, quick_bounds bounds, double *out);
HOT_INLINE bool quick_date(rowmill_text text, int32_t *out);
HOT_INLINE bool quick_timestamp(rowmill_text text, quick_bounds bounds, int64_t *out);

#endif
