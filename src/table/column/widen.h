/* Widens a column so that it can hold a new value: to another type, a struct, a list or source
 * text. A function that returns false or NULL could not give the column that form. */
#ifndef TABLE_COLUMN_WIDEN_H
#define TABLE_COLUMN_WIDEN_H

#include "table/column/builder_types.h"

/* Gives a column the form that the plan declares for it, or else makes it plain. If the column is
 * not new, it loses its values and its inferred type. */
void column_start(rowmill_builder *builder, column *field);

bool column_make_struct(rowmill_builder *builder, column *field);

/* Returns the column of the list's items. */
column *column_make_list(rowmill_builder *builder, column *field);

/* Makes the column a map, and returns the column of its values. If it was a struct, it forgets the
 * members that it had. */
column *column_make_map(rowmill_builder *builder, column *field);

/* Makes an element that occurs twice in one row the item of a new list. */
bool column_make_repeated(rowmill_builder *builder, column *field);

/* Makes the column hold the source text of its values, because no one type holds them all. */
bool column_make_source(rowmill_builder *builder, column *field);

/* Records that an element has text beside child elements. The input is then read again with
 * column_is_mixed true, so the rest of this occurrence only has to be well nested. */
void builder_mark_mixed(rowmill_builder *builder, column *element);

/* The warning for a column that holds strings as source text. It takes the column's path. */
#define QUOTED_STRINGS_WARNING                                                                \
    "column \"%.*s\" has strings and values of other kinds, so it holds JSON text, in which " \
    "strings keep their quotes (declare it in types, as string or raw)"

/* Whether one typed column could not hold both its values and plain ones of these text_kind bits.
 */
bool column_conflicts_with(const rowmill_builder *builder, const column *field, unsigned kinds);

/* Prepares the column for plain values of these text_kind bits. If they conflict with its earlier
 * values, the column changes to source text. */
bool column_admit_kinds(rowmill_builder *builder, column *field, unsigned kinds);

/* Replaces the column's evidence by `seen`, which includes it, and converts the column to the type
 * that `seen` calls for. */
bool column_adopt_evidence(rowmill_builder *builder, column *field, const evidence *seen);

#endif
