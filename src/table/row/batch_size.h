/* Predicts the size of a batch from the one before it. A few bytes of input can take far more in a
 * batch, as nulls or as copies of a carried value, so batches are cut by what they will hold. */
#ifndef TABLE_ROW_BATCH_SIZE_H
#define TABLE_ROW_BATCH_SIZE_H

#include "rowmill/builder.h"

/* Records what the rows so far have needed for each byte of their input. */
void builder_note_sizes(rowmill_builder *builder, int64_t input_bytes);

/* Returns about how much input a batch has room for within settings.batch_bytes, or INT64_MAX. */
int64_t builder_affordable_input(const rowmill_builder *builder);

#endif
