/* Gives a column the spelling of the file that is being read, where a scan has several files. The
 * builder asks its owner for that, the first time that a value of the file needs it. */
#ifndef TABLE_COLUMN_SETTLE_H
#define TABLE_COLUMN_SETTLE_H

#include "table/column/builder_types.h"

/* Tells the builder that the rows which follow come from another file. */
void builder_enter_file(rowmill_builder *builder, const builder_file *file);

/* Returns the spelling that the options and the current file give the column. */
spelling column_file_spelling(const rowmill_builder *builder, const column *field);

/* Sets the column's spelling to that, less what the column's values have ruled out. */
void column_narrow_spelling(const rowmill_builder *builder, column *field);

/* Learns the file's spelling of the column, if the event's text needs it. This may fail the row. */
void column_settle_spelling(rowmill_builder *builder, column *field, const row_event *event);

/* Records that the column is read in a borrowed spelling. Of two loans it keeps the one whose
 * borrower comes first, so the order of the calls does not matter. */
void column_note_loan(rowmill_builder *builder, column *field, spelling_loan loan);

#endif
