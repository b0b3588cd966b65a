/* Applies the events of a row to the columns. */
#ifndef TABLE_ROW_APPLY_EVENT_H
#define TABLE_ROW_APPLY_EVENT_H

#include "table/column/builder_types.h"

/* Applies any event to any column, and widens the column if the value does not fit. */
void builder_apply(rowmill_builder *builder, const row_event *event);

/* Applies the event only if column_rewind would undo it completely, which means that it changes
 * nothing in the schema. Returns whether it did. */
bool builder_apply_reversibly(rowmill_builder *builder, const row_event *event);

/* Whether the text is one of the plan's `null_values`. */
bool builder_is_null_text(const rowmill_builder *builder, rowmill_text text, text_kind kind);

/* The slow path of event_by_value. */
const row_event *event_decode_source(rowmill_builder *builder, const row_event *event,
                                     row_event *decoded);

/* A column whose values are of conflicting kinds holds their JSON text. Filters and `null_values`
 * must still see the values themselves, as they did before the conflict. For such a column this
 * decodes the text into `decoded` and returns that. Otherwise it returns `event`. */
HOT_INLINE const row_event *event_by_value(rowmill_builder *builder, const column *field,
                                           const row_event *event, row_event *decoded)
{
    bool has_conflict = event->kind == TEXT_SOURCE && field->declared == NULL;
    return UNLIKELY(has_conflict) ? event_decode_source(builder, event, decoded) : event;
}

#endif
