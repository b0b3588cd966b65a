/* The columns of `compute`. When a row ends, each is evaluated from the row filter's cells and then
 * put like any other field, so that types, the filter and later expressions all see it. */
#ifndef TABLE_ROW_COMPUTED_H
#define TABLE_ROW_COMPUTED_H

#include "table/column/builder_types.h"

/* Call the first before row_filter_init, and the second once the builder has its row. They return
 * false if memory runs out. */
bool computed_init(rowmill_builder *builder);
bool computed_add_columns(rowmill_builder *builder);

void computed_free(rowmill_builder *builder);

/* Puts the computed values of the finished row. The builder must have some. */
void computed_put(rowmill_builder *builder);

#endif
