/* A filter sees what the table shows, and that depends on all the values of the filter's columns,
 * also on those in rejected rows. This file makes sure that none of them goes unnoticed. */
#ifndef TABLE_ROW_FILTER_VALUES_H
#define TABLE_ROW_FILTER_VALUES_H

#include "table/column/builder_types.h"
#include "table/column/store_fast.h"

/* Whether the event is sure to leave the column's type, form and spelling as they are. */
HOT_INLINE bool column_expects(const column *field, const row_event *event)
{
    if (event->type != EVENT_TEXT)
        return event->type != EVENT_VALUE;
    scalar unused;
    put_route route = (put_route)field->direct_route;
    return field->declared != NULL ||
           (column_knows_kind(field, (text_kind)event->kind) &&
            (route == ROUTE_TEXT ||
             store_fixed_fast(&unused, 0, route, field->bounds, event->text)));
}

/* For a frozen builder, which cannot be given another filter: whether the rows so far were judged
 * rightly although the column has this value. If not, and `on_error` is "fail", it fails the row.
 */
bool builder_filter_admits(rowmill_builder *builder, column *field, const row_event *event);

#endif
