/* Applies the events of a row to the columns. */
#ifndef TABLE_ROW_APPLY_EVENT_H
#define TABLE_ROW_APPLY_EVENT_H

#include "table/column/builder_types.h"

/* Applies any event to any column, and widens the column if the value does not fit. */
void builder_apply(rowmill_builder *builder, const row_event *event);

/* Applies the event only if column_rewind would undo it completely, which means that it changes
 * nothing in the schema. Returns whether it did. */
bool builder_apply_reversibly(rowmill_builder *builder, const row_event *event);

/* Widens the column as the event's value would, but does not store that. It may change the column's
 * open entry. The column must be outside all lists. */
void builder_observe(rowmill_builder *builder, column *field, const row_event *event);

/* Adds what the event's value shows about the column's type to `seen`, and returns whether that
 * changed. */
bool builder_add_evidence(rowmill_builder *builder, column *field, const row_event *event,
                          evidence *seen);

/* Whether the event puts one of the column's `null_values`. */
bool builder_means_null(rowmill_builder *builder, const column *field, const row_event *event);

#endif
