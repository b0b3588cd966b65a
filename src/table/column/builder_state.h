/* The private state of a builder. Nothing outside src/table may include this header. */
#ifndef TABLE_COLUMN_BUILDER_STATE_H
#define TABLE_COLUMN_BUILDER_STATE_H

#include "base/name_table.h"
#include "base/warnings.h"
#include "table/column/builder_types.h"

struct builder_state {
    builder_settings settings;
    field_separator separator;
    bool is_frozen;
    bool is_broken; /* Memory ran out halfway through a change, so its failure is for good. */

    /* What has happened since the owner last cleared these. */
    bool has_learned;     /* The schema or the warnings differ. */
    bool has_lost_values; /* Values stored before a change of schema must be read again. */
    bool has_renamed;     /* A clash changed a field's name, and so what the plan asks of it. */
    bool has_outnamed;    /* It has learned from a builder that had another name for some field. */
    bool is_full;
    bool is_crowded; /* It failed rather than give many rows a null in each of many new columns. */
    bool bears_crowding;
    int64_t new_columns; /* Made among rows. */
    builder_tally tally;
    warning_list warnings;

    /* The open row. */
    rowmill_error failure;
    ARRAY_OF(cell_fault) faults;
    int64_t faults_numbered;
    int64_t fields_ignored_in_row;
    const column *refused; /* An open struct or list that has no place: its events are dropped. */

    /* Columns by slot. Slot 0 is the row, and `nowhere` stands for all that has no column. */
    ARRAY_OF(column *) slots;
    column *nowhere;
    uint64_t no_mask; /* The ever clear mask of columns that have no bit in one. */
    name_table by_key;
    name_table by_name;
    arena names;
    uint32_t space_count;
    int64_t stored_count;
    int64_t skipped_count;

    /* Tells one row from the next: rows that are no longer in row->length. */
    int64_t rows_gone;
    int64_t scratch_row;
    int64_t newest_columns_row;
    size_t first_newest_slot;
    int64_t latest_revealing_row; /* From 1. */

    int64_t expected_input_bytes;
    int64_t bytes_reserved;
    struct api_state *api;
};

HOT_INLINE bool builder_has_failed(const rowmill_builder *builder)
{
    return builder->state->failure.status != ROWMILL_OK;
}

/* Identifies the open row among all the rows that the builder has had, kept or not. */
static inline int64_t builder_row_number(const rowmill_builder *builder)
{
    return builder->state->rows_gone + builder->row->length;
}

#endif
