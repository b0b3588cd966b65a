/* The second fast path of a put. It takes what the inlined one declines but no slow path is needed
 * for: `null_values`, and the values of value/parse_other.h. It also counts what `clean` does.
 *
 * The functions that store are only for a column whose `takes_others` is set. */
#ifndef TABLE_ROW_PUT_OTHER_H
#define TABLE_ROW_PUT_OTHER_H

#include "table/column/builder_types.h"

/* Writes the open entry of a struct's member, or appends a list's item. Returns false if the text
 * needs the slow path. Like column_put_fast, it changes nothing that rewinding would not undo. */
bool builder_put_other(rowmill_builder *builder, column *field, rowmill_text text, text_kind kind);

/* Stores the given set of rows of a run, past the column's last entry, and adds those that are null
 * to `nulls`. Returns the first row that needs the slow path, or `count`. */
size_t column_store_others(column *field, const char *const *texts, const int64_t *sizes,
                           size_t count, uint64_t rows, uint64_t *nulls);

/* Counts a change to a value of the open row. This may fail the row. */
void builder_count_change(rowmill_builder *builder, column *field, clean_change change);

/* Takes back those counts, because the open row is being discarded. */
void builder_forget_changes(rowmill_builder *builder);

#endif
