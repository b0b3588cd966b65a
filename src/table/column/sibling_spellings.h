/* One program wrote all the columns of a table, so a column whose own values are ambiguous, such as
 * 6,718 or 03/04/2024, is read as its siblings spell theirs, provided that they agree. Only the
 * head is asked, so the answer does not depend on how the rest of the input is cut. */
#ifndef TABLE_COLUMN_SIBLING_SPELLINGS_H
#define TABLE_COLUMN_SIBLING_SPELLINGS_H

#include "table/column/builder_types.h"

/* Tells each column what all say. `hint` is what the columns that the plan leaves out have said. */
void builder_share_spellings(rowmill_builder *builder, spelling_hint hint);

#endif
