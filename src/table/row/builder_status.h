/* What the owner of a builder tells it before a batch, and asks of it afterwards. */
#ifndef TABLE_ROW_BUILDER_STATUS_H
#define TABLE_ROW_BUILDER_STATUS_H

#include "rowmill/builder.h"

typedef struct {
    /* These count from the previous call of builder_take_status. */
    int64_t rows_filtered;
    int64_t fields_ignored;
    int64_t values_uncompared;

    /* These compare the builder with the schema that it started from. */
    bool has_changed_schema; /* Its columns, their evidence or its warnings differ. */
    bool has_dropped_values; /* A column lost its values to widen, so the rows are incomplete. */
    bool has_renamed_field;  /* A clash has changed a name, so the plan may have been misapplied. */

    int64_t batch_bytes;           /* About what its rows take. */
    bool is_batch_full;            /* It has asked for its rows to be taken. */
    bool has_too_many_new_columns; /* It failed rather than fill them with nulls for many rows. */
    bool is_unusable;              /* Memory ran out halfway through a change. */
} builder_status;

builder_status builder_take_status(rowmill_builder *builder);

/* Says how much input the next batch comes from, so that its buffers get the right size at once.
 * With 0 they grow as rows come. It will have at most `max_rows`. */
void builder_expect_input(rowmill_builder *builder, int64_t input_bytes, int64_t max_rows);

/* Whether the next batch may add any number of columns, whatever their nulls cost. */
void builder_allow_many_new_columns(rowmill_builder *builder, bool is_allowed);

#endif
