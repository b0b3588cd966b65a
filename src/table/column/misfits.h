/* Finds the columns that are text only because of a few values, so that the user can be told of the
 * first of those and of the option that reads them.
 *
 * A column records its first misfit when that arrives. Whether it is one of a few shows only at the
 * end of the head, from the text that the column has stored since. A column that the head leaves
 * typed is watched instead, and any later misfit counts. So nothing is examined on the fast path,
 * and the verdict does not depend on how the rest of the input is cut. */
#ifndef TABLE_COLUMN_MISFITS_H
#define TABLE_COLUMN_MISFITS_H

#include "table/column/builder_types.h"

/* Call this before the column adopts `after`, the evidence that includes the event's value. */
void column_note_misfit(rowmill_builder *builder, column *field, const row_event *event,
                        const evidence *after);

/* Takes over the misfit of the same column in later input. Call it before joining the evidence. */
void column_merge_misfit(column *field, const misfit *later);

/* Gives each misfit of the head its cure, or forgets it, and starts to watch the typed columns. */
void builder_judge_misfits(rowmill_builder *builder);

#endif
