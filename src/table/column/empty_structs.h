/* Finds the structs that some row has with only null members, as for {} or <skipped/>. Flattening
 * would make such a row look like one without the struct, so it adds a column to mark it. */
#ifndef TABLE_COLUMN_EMPTY_STRUCTS_H
#define TABLE_COLUMN_EMPTY_STRUCTS_H

#include "table/column/builder_types.h"

/* A struct has no text of its own, so its `kinds` use this bit to say that it has been empty. */
enum { KIND_EMPTY_STRUCT = TEXT_SOURCE };

/* Sets that bit for each struct outside the lists that is empty in one of the builder's rows. It
 * reads only validity bitmaps, which leaves the puts nothing to check. Call it between rows. */
void builder_note_empty_structs(rowmill_builder *builder);

#endif
