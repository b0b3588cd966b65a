/* Chooses each column's route: the one byte that tells a put which code can store its value.
 *
 * A put should cost one branch, however many options and special cases apply to its column. So all
 * of those are examined here, whenever one of them changes, instead of on every put. */
#ifndef TABLE_COLUMN_PUT_ROUTE_H
#define TABLE_COLUMN_PUT_ROUTE_H

#include "table/column/builder_types.h"

/* Call this after any change to a column that a put depends on. */
void column_choose_route(const rowmill_builder *builder, column *field);

/* Chooses the route of every column, after a change to the builder as a whole. */
void builder_choose_routes(rowmill_builder *builder);

/* Switches row_filter.pushes_inline, and the routes with it. It costs far less than choosing them.
 */
void builder_push_inline(rowmill_builder *builder, bool is_on);

/* Accepts events again, once the struct or list that was refused has closed. */
void builder_stop_refusing(rowmill_builder *builder);

/* Makes a hidden column visible. If the open row is aborted, the column is hidden again. */
void column_reveal(rowmill_builder *builder, column *field);

#endif
