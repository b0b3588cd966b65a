/* A held row stays open while many records are put into it. Each record is begun and ended like a
 * row, and counts as one, but it only adds a field or a list's item to the held row. Committing or
 * aborting it leaves the rest of that row alone. See adapter/skeleton.h. */
#ifndef TABLE_ROW_HELD_ROW_H
#define TABLE_ROW_HELD_ROW_H

#include "table/column/builder_types.h"

/* Holds the row that has just been begun. The builder must have no filter. */
void builder_hold_row(rowmill_builder *builder);

/* Ends the held row. If it is kept, every struct and list in it must have been closed. */
void builder_release_row(rowmill_builder *builder, bool keeps);

/* Says which column the following records are put to, so that one can be undone. With NULL, an
 * aborted record leaves its values behind. */
void builder_expect_record(rowmill_builder *builder, column *field);

/* Under `on_error`, a put may wait for the end of its record. Call this after one that belongs to
 * no record, or whose effect is needed at once. */
void builder_apply_pending(rowmill_builder *builder);

/* Opens a struct or list that records will be put into, and returns the list's item or the struct.
 * If the column has values of another shape, it now wants source text and the input will be read
 * again. The result is then a column that stores nothing. */
column *builder_open_for_records(rowmill_builder *builder, column *field, bool is_list);

/* For builder.c: these keep and undo the open record of a held row. */
void held_row_keep_record(rowmill_builder *builder);
void held_row_undo_record(rowmill_builder *builder);

#endif
