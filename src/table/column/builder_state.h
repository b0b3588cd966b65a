/* The private state of a builder. Nothing outside src/table may include this header.
 *
 * One thread uses a builder at a time, so nothing here needs a lock. */
#ifndef TABLE_COLUMN_BUILDER_STATE_H
#define TABLE_COLUMN_BUILDER_STATE_H

#include "base/name_table.h"
#include "base/warnings.h"
#include "table/column/builder_types.h"

/* How a builder's schema has changed since these flags were last cleared. */
typedef struct {
    bool any;            /* The columns, their evidence or the warnings differ in some way. */
    bool dropped_values; /* A change dropped stored values, which must be read again. */
    bool renamed_field;  /* A conflict changed a field's name, so the plan applies differently. */
    bool names_differ;   /* A schema that was merged in had another name for some field. */
} builder_changes;

/* The state of the check in builder_count_new_column. */
typedef enum {
    NEW_COLUMNS_LIMITED,
    NEW_COLUMNS_UNLIMITED, /* The owner has turned the check off for this batch. */
    NEW_COLUMNS_OVER_LIMIT /* The check has failed the builder. */
} new_column_limit;

/* See table/row/held_row.h. */
typedef struct {
    bool is_on;
    column *field; /* The one that the open record is put to, or NULL. */
    /* These two are from before that record. */
    int64_t item_count;
    bool was_written;
} held_row;

struct builder_state {
    builder_settings settings;
    builder_file file;
    int64_t fractions_wanted; /* Of each column, or 0. See trailing_zeros.h. */
    bool is_frozen;           /* A value that would change the output's schema is a fault. */
    bool checks_text;         /* See builder_check_text. */
    bool has_inferred_map;    /* It had too many columns: see wide_structs.h. */
    bool is_broken; /* Memory ran out halfway through a change, so the failure is permanent. */

    builder_changes changes;

    /* The size of the current batch. */
    int64_t expected_input_bytes; /* The owner sets this, so that buffers start at a good size. */
    int64_t bytes_reserved;
    int64_t new_cells; /* The entries reserved for columns added after the batch had begun. */
    bool is_full;      /* The buffers have passed settings.batch_bytes. */
    new_column_limit new_column_limit;

    held_row held;
    bool has_held_row; /* Some row of this batch was held. */

    builder_counts counts;
    warning_list warnings;

    /* What is wrong with the open row. */
    rowmill_error failure;
    ARRAY_OF(cell_fault) faults;
    int64_t faults_numbered; /* The number of the latest fault, in any row. */
    int64_t fields_ignored_in_row;

    /* The counts of column.cleaned that row number `cleaning_row` has raised. */
    ARRAY_OF(int64_t *) cleaned_in_row;
    int64_t cleaning_row;

    /* An open struct or list that does not fit its column. Events are dropped until it closes. */
    const column *refused;

    /* Every column, indexed by its slot. Slot 0 is the row. */
    ARRAY_OF(column *) slots;
    column *rest;    /* The map that the `rest` option names, or NULL. */
    column *discard; /* It stands for every field that has no column, and stores nothing. */
    column
        *misnamed; /* The same for names that are not UTF-8, but a put is a fault. May be NULL. */
    uint64_t no_mask;  /* The written_word of columns without a bit in a mask. It is always 0. */
    name_table by_key; /* name_index.h describes these two. */
    name_table by_name;
    arena names;           /* It holds the columns themselves, and their names. */
    uint32_t space_count;  /* How many namespaces have been given a number. */
    int64_t stored_count;  /* How many fields store values. */
    int64_t skipped_count; /* How many fields store nothing. */

    /* How many rows were rejected, aborted or handed over, and so are not in row->length. */
    int64_t rows_removed;

    /* These record in which row something last happened, as builder_row_number counts. Comparing
     * them with the open row saves resetting anything between rows. */
    int64_t scratch_row;          /* The row that last used builder->scratch. */
    int64_t newest_columns_row;   /* The row that last created columns, or -1. */
    size_t first_newest_slot;     /* The first column that it created. */
    int64_t latest_revealing_row; /* The row that last made a column visible, plus 1. */

    struct computing *computing; /* It is NULL unless columns are computed: see row/computed.h. */
    struct api_state *api; /* It is NULL unless the public functions can reach this builder. */
};

HOT_INLINE bool builder_has_failed(const rowmill_builder *builder)
{
    return builder->state->failure.status != ROWMILL_OK;
}

/* Identifies the open row among all the rows that the builder has had, kept or not. */
static inline int64_t builder_row_number(const rowmill_builder *builder)
{
    return builder->state->rows_removed + builder->row->length;
}

#endif
