/* A filter is a compiled SQL WHERE expression, its *condition*, together with the expressions of
 * `compute`, which read the same cells. This file frees it, and formats the errors in it.
 *
 *     text -> filter_parse -> filter_bind -> filter_compute and filter_decide, for each row
 */
#ifndef PLAN_FILTER_FILTER_H
#define PLAN_FILTER_FILTER_H

#include "base/text.h"
#include "value/spelling.h"
#include "value/type.h"

/* A filter does not change once its plan is bound, and all threads then share it without a lock. */
typedef struct filter filter;

/* Accepts NULL. */
void filter_free(filter *compiled);

/* Returns how many cells the filter reads. resolution.filter_input is an index into them. */
size_t filter_input_count(const filter *compiled);

bool filter_has_condition(const filter *compiled);

/* The next two accept NULL. */
size_t filter_computed_count(const filter *compiled);
bool filter_computes(const filter *compiled, rowmill_text name);

rowmill_text filter_computed_name(const filter *compiled, size_t index);

/* Gives the type of a computed column, if its expression alone decides that. */
bool filter_computed_type(const filter *compiled, size_t index, value_type *type);

/* Whether the filter has been told how the table shows its columns. */
bool filter_is_shown(const filter *compiled);

/* Returns the spelling in which the filter reads the text of a cell. */
spelling filter_cell_spelling(const filter *compiled, uint32_t cell);

/* Sets a plan error that points at the byte `position` of the expression. */
ROWMILL_PRINTF(4, 5)
rowmill_status filter_refuse(const filter *compiled, size_t position, rowmill_error *error,
                             const char *pattern, ...);

/* Sets the plan error for a filter that reads `column`, which is a list or is inside one. */
rowmill_status filter_refuse_list(rowmill_text column, rowmill_error *error);

#endif
