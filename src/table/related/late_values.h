/* The values of carried columns that came only after some of their row's children had been handed
 * on. A read finds them, and the next read uses them. There is at most one for each column and
 * batch. */
#ifndef TABLE_RELATED_LATE_VALUES_H
#define TABLE_RELATED_LATE_VALUES_H

#include "table/related/layout.h"

/* A zeroed struct is empty. */
typedef struct {
    ARRAY_OF(struct ArrowArray) values; /* Each has one row. */
    name_table by_cell;
    arena names;
    byte_buffer name; /* Working memory. */
} late_values;

/* Copies the first row of `value`, as that of the table's column in the row with this id. */
ROWMILL_MUST_CHECK rowmill_status late_values_add(late_values *late, const related_table *table,
                                                  size_t column_index, int64_t id,
                                                  const struct ArrowArray *value,
                                                  rowmill_error *error);

/* Returns such a value, or NULL. It is valid until the next is added. */
const struct ArrowArray *late_values_find(late_values *late, const related_table *table,
                                          size_t column_index, int64_t id);

void late_values_free(late_values *late);

#endif
