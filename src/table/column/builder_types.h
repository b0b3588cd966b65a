/* The builder's struct, and the small types that its parts share.
 *
 * The struct holds only what the inlined puts of table/row/put.h need. The rest is behind `state`,
 * which is private to src/table. */
#ifndef TABLE_COLUMN_BUILDER_TYPES_H
#define TABLE_COLUMN_BUILDER_TYPES_H

#include "base/name_table.h"
#include "base/warnings.h"
#include "table/column/column.h"

typedef enum {
    EVENT_TEXT,
    EVENT_VALUE, /* text.data points to a rowmill_value. */
    EVENT_NULL,
    EVENT_OPEN_STRUCT,
    EVENT_CLOSE_STRUCT,
    EVENT_OPEN_LIST,
    EVENT_CLOSE_LIST
} event_type;

/* One step of the row protocol, as it waits in the row buffer. */
typedef struct {
    column *field;
    rowmill_text text;
    uint8_t type; /* event_type */
    uint8_t kind; /* text_kind */
} row_event;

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

/* What only a builder whose rows may be rejected has. */
typedef struct {
    bool is_on;
    bool filters;      /* Else it only guards against rows that are aborted. */
    bool prefilters;   /* The filter rejects so many rows that builder_prefilter pays. */
    bool is_buffering; /* Events of the open row wait in `events`. */
    bool has_pushed;   /* Some are in the columns, and must be popped if the row is rejected. */
    bool trusts_verdicts;
    verdict so_far;
    ARRAY_OF(row_event) events;
    int64_t events_applied; /* Of the open row. */
    struct row_filter_state *state;
} row_filter;

struct rowmill_builder {
    column *row; /* The parent of the row's fields. */
    row_filter row_filter;
    bool needs_care;      /* The open row cannot simply be committed. */
    bool may_have_faults; /* If it is clear, builder_row_faults has none. */

    /* Rises whenever column_is_wanted, column_wants_source or column_is_mixed changes for some
     * column. Whoever remembers those answers must then forget them. */
    uint32_t shape_epoch;

    arena scratch;
    struct builder_state *state;
};

#endif
