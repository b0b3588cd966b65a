/* Repetition and definition levels, kept as runs so that a sparse column costs what it holds.
 *
 * The rows of a batch start as one run. On the way down to a column, each validity bitmap splits
 * the runs and each list expands them. A run that meets a null or an empty list has its final
 * definition level. The others are present, and say where their values are. */
#ifndef WRITE_PARQUET_ENCODING_LEVELS_H
#define WRITE_PARQUET_ENCODING_LEVELS_H

#include "base/buffer.h"

enum { LEVEL_PRESENT = UINT16_MAX };

typedef struct {
    int64_t position; /* If the run is present, this is the index of its first value. */
    uint32_t count;
    uint16_t repetition;
    uint16_t definition;
} level_run;

typedef ARRAY_OF(level_run) level_runs;

typedef enum { REPETITION_LEVELS, DEFINITION_LEVELS, LEVEL_KINDS } level_kind;

/* The offsets of an Arrow string or list array. */
typedef struct {
    const void *items;
    bool is_large;
} arrow_offsets;

HOT_INLINE int64_t offset_at(arrow_offsets offsets, int64_t index)
{
    return offsets.is_large ? ((const int64_t *)offsets.items)[index]
                            : ((const int32_t *)offsets.items)[index];
}

/* Each of these returns false if memory runs out. `shift` is added to a position to index the
 * bitmap or the offsets. */

/* Gives `null_level` to the present entries whose bit is clear. */
ROWMILL_MUST_CHECK bool levels_split(const level_runs *runs, const uint8_t *validity, int64_t shift,
                                     uint16_t null_level, level_runs *out);

/* The entries of a sparse array: see base/sparse_array.h. */
typedef struct {
    const int32_t *positions;
    int64_t count;
    const uint8_t *validity; /* It may be NULL. */
} sparse_entries;

/* Gives `null_level` to the present entries that the array lacks, or has as nulls. If `renumbers`,
 * the others get their index in the array as their position. */
ROWMILL_MUST_CHECK bool levels_select(const level_runs *runs, sparse_entries entries,
                                      uint16_t null_level, bool renumbers, level_runs *out);

/* Replaces each present list by its items, or gives it `empty_level`. No list may have more than
 * UINT32_MAX items. */
ROWMILL_MUST_CHECK bool levels_expand(const level_runs *runs, arrow_offsets offsets, int64_t shift,
                                      uint16_t empty_level, uint16_t repetition, level_runs *out);

/* Appends the levels in the hybrid of runs and bit-packing, or nothing if `max_level` is 0. No
 * group is padded, so that the levels of several batches can be joined into one page. */
ROWMILL_MUST_CHECK bool levels_encode(const level_runs *runs, level_kind kind, uint16_t max_level,
                                      byte_buffer *out);

#endif
