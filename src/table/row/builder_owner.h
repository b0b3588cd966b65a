/* The table builder as its owner sees it: making one, ending rows, and what it has learned.
 *
 * A builder without rows serves as a schema: it is what the input has shown so far. */
#ifndef TABLE_ROW_BUILDER_OWNER_H
#define TABLE_ROW_BUILDER_OWNER_H

#include "table/row/builder.h"

typedef enum { FILTER_ADAPTIVELY, FILTER_BY_BUFFERING, FILTER_BY_PUSHING } filter_strategy;

typedef struct {
    const table_plan *plan; /* Outlives the builder. */
    slab_allocator *memory; /* May be NULL. */

    /* Its rows come from an input that can be read again. Then text has its type inferred, and a
     * column that cannot widen without the earlier text drops its values. */
    bool reads_input;
    bool ignores_filter;
    bool skips_values;   /* Rows are only counted and filtered. */
    bool forgets_rows;   /* Rows only teach the schema. */
    int64_t batch_bytes; /* Past which it asks for its rows to be taken; 0 for never. */
    filter_strategy strategy;
} builder_settings;

/* A value of the open row that its column could not take, and holds null for. */
typedef struct {
    const column *field;
    rowmill_status status;
    const char *at; /* The value's text, if it had any. */
    const char *reason;
    int64_t number; /* From 1, in the order of all the builder's faults. */
} cell_fault;

typedef struct {
    int64_t rows_filtered;
    int64_t fields_ignored;
    int64_t values_uncompared;
} builder_tally;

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

/* NULL if memory runs out. */
rowmill_builder *builder_new(const builder_settings *settings);
void builder_free(rowmill_builder *builder);

/* From now on, whatever would change the output's schema is a fault. */
void builder_freeze(rowmill_builder *builder);

void builder_set_separator(rowmill_builder *builder, field_separator separator);

/* Teaches `builder`, which has no rows, all that `other` knows. */
ROWMILL_MUST_CHECK rowmill_status builder_learn_from(rowmill_builder *builder,
                                                     const rowmill_builder *other,
                                                     rowmill_error *error);

/* The same from a bare tree, such as one that another process has sent. */
ROWMILL_MUST_CHECK rowmill_status builder_learn_columns(rowmill_builder *builder, const column *row,
                                                        rowmill_error *error);

/* Takes over the buffer sizes that `other` expects. */
void builder_learn_sizes(rowmill_builder *builder, const rowmill_builder *other);

typedef ARRAY_OF(known_field) known_fields;

/* Lists its fields for binding a plan. The names live in `memory`. False if that runs out. */
ROWMILL_MUST_CHECK bool builder_list_fields(const rowmill_builder *builder, arena *memory,
                                            known_fields *fields);

typedef enum {
    ROW_FILTERED, /* And gone. */
    ROW_FAILED,   /* And gone; state->failure says why. */
    ROW_PASSED    /* And still open, with its faults in state->faults: commit or abort it. */
} row_outcome;

row_outcome builder_judge_row(rowmill_builder *builder);

/* False if the row failed instead. */
ROWMILL_MUST_CHECK bool builder_commit_row(rowmill_builder *builder);
void builder_abort_row(rowmill_builder *builder);

/* Empties the open row, whose record will be put again. */
void builder_retry_row(rowmill_builder *builder);

/* Keeps the columns made so far, even if the next row is aborted. */
static inline void builder_keep_columns(rowmill_builder *builder)
{
    builder->state->newest_columns_row = -1;
}

/* Fills `error` from the failure, if there is one, and makes the builder usable again. */
rowmill_status builder_take_failure(rowmill_builder *builder, rowmill_error *error);
rowmill_status fault_describe(const cell_fault *fault, rowmill_error *error);

void builder_put_value(rowmill_builder *builder, column *field, const rowmill_value *value);
ROWMILL_PRINTF(2, 0)
void builder_warn_list(rowmill_builder *builder, const char *pattern, va_list arguments);
ROWMILL_PRINTF(2, 3) void builder_warn(rowmill_builder *builder, const char *pattern, ...);

/* Whether the builder's invariants hold. Call it between rows. */
bool builder_is_sound(const rowmill_builder *builder);

#endif
