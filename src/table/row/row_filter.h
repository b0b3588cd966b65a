/* The row filter keeps a row from changing the table until the row is known to stay. A builder has
 * one if its plan has `filter` or `compute`, or if it must be able to abort a row and carry on. */
#ifndef TABLE_ROW_ROW_FILTER_H
#define TABLE_ROW_ROW_FILTER_H

#include "table/column/builder_types.h"

/* Sets up builder->row_filter, if the builder needs it. Returns false if memory runs out. */
bool row_filter_init(rowmill_builder *builder);
void row_filter_free(row_filter *self);

void row_filter_begin_row(rowmill_builder *builder);

/* Takes the next event of the open row, and either applies it or buffers it. */
void row_filter_accept(rowmill_builder *builder, const row_event *event);

/* A shortcut for row_filter_accept while `pushes_inline` is set. It takes the first put to a column
 * of the filter, if the text fits the column. Otherwise it returns false. */
bool row_filter_push_text(rowmill_builder *builder, column *field, rowmill_text text,
                          text_kind kind);

/* Returns the cells of the finished row, or NULL if they already show that the row is rejected. */
const filter_cell *row_filter_cells(const row_filter *self);

/* Decides whether the finished row passes. If it does, this applies the buffered events. */
bool row_filter_end_row(rowmill_builder *builder);

/* Evaluates the filter on a flat row without opening the row. `events` holds every field of the row
 * that the filter reads. Returns true if the row is rejected and has been counted; otherwise put
 * the row as usual. Call it only between rows, and while row_filter.prefilters is set. */
bool builder_prefilter(rowmill_builder *builder, const row_event *events, size_t count);

/* Does the same, but returns true if the row passes, and counts nothing. The adapter may then store
 * the row in a run. */
bool builder_accepts_row(rowmill_builder *builder, const row_event *events, size_t count);

/* Counts rows that builder_accepts_row has accepted, and that have been stored. */
void row_filter_count_run(row_filter *self, size_t count);

/* Skimming is builder_prefilter for a row of any shape, whose events the adapter finds one by one.
 * It is allowed at the same times. If any of these calls returns false, put the row as usual, from
 * its start. Otherwise the row is rejected and has been counted.
 *
 * Pass every event, except those that close a struct or list, and values for which
 * column_is_watched is false. A field that occurs twice thus gets the verdict that it would in an
 * open row. */
bool builder_begin_skim(rowmill_builder *builder);
bool builder_skim_event(rowmill_builder *builder, const row_event *event);
bool builder_end_skim(rowmill_builder *builder);

/* Whether a value of this field can matter even in a row that is rejected. */
HOT_INLINE bool column_is_watched(const column *field)
{
    return field->route == ROUTE_GENERAL;
}

HOT_INLINE bool builder_skim_text(rowmill_builder *builder, column *field, rowmill_text text,
                                  text_kind kind)
{
    return !column_is_watched(field) ||
           builder_skim_event(builder, &(row_event){field, text, EVENT_TEXT, (uint8_t)kind});
}

/* Whether the filter rejects the open row whatever follows, provided that no field is put twice.
 * An adapter that can promise this may skip to the end of the row, but must still end it. */
HOT_INLINE bool builder_rejects_row(const rowmill_builder *builder)
{
    return builder->row_filter.early_verdict == VERDICT_FAIL;
}

/* Buffers a put of text. Returns false if the row is not being buffered or the buffer is full. */
HOT_INLINE bool row_filter_buffer_fast(row_filter *self, column *field, rowmill_text text,
                                       text_kind kind)
{
    if (!self->is_buffering || self->events.count == self->events.capacity)
        return false;
    self->events.items[self->events.count++] = (row_event){field, text, EVENT_TEXT, (uint8_t)kind};
    return true;
}

/* Whether a value that fits the field's current type may be stored directly, without
 * row_filter_accept. A caller that stores one must call row_filter_count_push. */
HOT_INLINE bool row_filter_pushes(const row_filter *self, const column *field)
{
    return field->route == ROUTE_BUFFER && !self->is_buffering;
}

HOT_INLINE void row_filter_count_push(row_filter *self)
{
    self->has_pushed = true;
    self->events_applied++;
}

#endif
