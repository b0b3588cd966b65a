/* Counts of the values that lie outside the rows, by path.
 *
 * A parser counts into its segment, and the pass adds the segments up in file order. Only that sum
 * is limited in its number of paths. Which paths get a place in it therefore depends on the order
 * of the input alone, and not on where the input was cut. */
#ifndef ADAPTER_LEFT_OUT_H
#define ADAPTER_LEFT_OUT_H

#include "base/buffer.h"
#include "base/name_table.h"

/* Values at further paths, or at longer ones, are counted under OTHER_PATHS. */
enum { MAX_LEFT_OUT_PATHS = 1000, MAX_LEFT_OUT_PATH_SIZE = 1000 };
#define OTHER_PATHS TEXT("...")

typedef struct {
    rowmill_text path; /* It ends in a zero byte. */
    int64_t count;
    int64_t unexpected_count; /* How many of them call for a warning. */
    const char *file;         /* The first file with such a value. NULL until that is known. */
} left_out_path;

/* A zeroed struct is empty. A path's text stays where it is until the counts are freed. */
typedef struct {
    ARRAY_OF(left_out_path) paths; /* In order of first appearance. */
    name_table by_path;
    arena memory;
} left_out_counts;

/* Returns the entry of a path, which starts at zero and is valid until the next call. Returns NULL
 * if memory runs out. */
left_out_path *left_out_find(left_out_counts *counts, rowmill_text path);

static inline void left_out_count(left_out_path *entry, int64_t count, bool is_expected,
                                  const char *file)
{
    entry->count += count;
    entry->unexpected_count += is_expected ? 0 : count;
    if (entry->file == NULL && !is_expected)
        entry->file = file;
}

/* Adds `more` to `sum`, which gets at most `max_paths` paths besides OTHER_PATHS. Entries that know
 * no file are put down to `file`. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool left_out_add_all(left_out_counts *sum, const left_out_counts *more,
                                         size_t max_paths, const char *file);

/* Appends the counts to `bytes`, for another process. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool left_out_serialize(const left_out_counts *counts, byte_buffer *bytes);

/* Takes such counts off the front of `bytes` and adds them to `sum`, which keeps the names of their
 * files. Returns ROWMILL_PLAN_ERROR if the bytes are something else. */
ROWMILL_MUST_CHECK rowmill_status left_out_deserialize(rowmill_text *bytes, left_out_counts *sum);

bool left_out_has_unexpected(const left_out_counts *counts);

/* Sets every count to zero, and keeps the paths. */
void left_out_reset(left_out_counts *counts);

void left_out_free(left_out_counts *counts);

#endif
