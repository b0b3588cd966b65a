/* Paths that can stand for several fields: names with "*" in `types`, the entries of `lists`, and
 * the path of the rows, as far as a plan needs it. */
#ifndef PLAN_PATH_PATTERN_H
#define PLAN_PATH_PATTERN_H

#include "base/buffer.h"

typedef ARRAY_OF(rowmill_text) text_array;

static inline bool name_is_pattern(rowmill_text name)
{
    return name.size > 0 && memchr(name.data, '*', name.size) != NULL;
}

/* A "*" stands for any text, dots included. A leading "*." also stands for nothing, so that "*.a"
 * matches `a` at any depth. */
bool pattern_matches(rowmill_text pattern, rowmill_text path);

/* One of the paths that `rows` joins with "|", as its names without tests and quotes. */
typedef struct {
    text_array steps;
    bool is_absolute;
} step_path;

/* Moves the first path from `paths` to `path`, whose steps the caller frees. `paths->data` is NULL
 * after the last. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool step_path_take(rowmill_text *paths, arena *memory, step_path *path);

/* Whether a step selects this name. Namespace prefixes do not count. */
bool step_matches(rowmill_text step, rowmill_text name);

/* Appends the patterns for the fields that an entry of `lists` means inside the rows at `rows`.
 * Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool patterns_add_list(text_array *patterns, rowmill_text entry,
                                          rowmill_text rows, arena *memory);

/* Those patterns are dotted steps. After a leading dot they match at any depth. */
bool list_pattern_matches(rowmill_text pattern, rowmill_text path);

/* Turns a name such as "order__lines.sku" into the end of a path, after `prefix`. A leading
 * `root_table` is left out. The result's `data` is NULL if memory runs out. */
rowmill_text table_name_as_path(const char *prefix, rowmill_text name, rowmill_text root_table,
                                arena *memory);

/* Returns the name without its namespace prefix. */
rowmill_text name_without_prefix(rowmill_text name);

#endif
