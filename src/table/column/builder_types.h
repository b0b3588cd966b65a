/* The builder's struct, and the small types that its parts share.
 *
 * The struct holds only what the inlined puts of table/row/put.h need. The rest is behind `state`,
 * which is private to src/table. */
#ifndef TABLE_COLUMN_BUILDER_TYPES_H
#define TABLE_COLUMN_BUILDER_TYPES_H

#include "base/name_table.h"
#include "base/warnings.h"
#include "table/column/column.h"

/* The events that carry a value come first: code compares a type with EVENT_NULL to tell them from
 * those that nest. */
typedef enum {
    EVENT_TEXT,
    EVENT_VALUE, /* text.data points to a rowmill_value. */
    EVENT_NULL,
    EVENT_OPEN_STRUCT,
    EVENT_CLOSE_STRUCT,
    EVENT_OPEN_LIST,
    EVENT_CLOSE_LIST
} event_type;

/* One call of the row protocol, in a form that can be buffered and applied later. */
typedef struct {
    column *field;
    rowmill_text text;
    uint8_t type; /* An event_type. */
    uint8_t kind; /* A text_kind. */
} row_event;

/* How the row filter holds back a row: see row_filter.c. Only tests and benchmarks force one
 * way. */
typedef enum { FILTER_ADAPTIVELY, FILTER_BY_BUFFERING, FILTER_BY_PUSHING } filter_strategy;

typedef struct {
    const table_plan *plan; /* It must outlive the builder. */
    slab_allocator *memory; /* It may be NULL. */

    /* If set, the rows come from an input that can be read again. The type of text is then
     * inferred, and a column that cannot widen without the original text drops its values, for the
     * owner to read again. It is clear in a builder made through the public API. */
    bool reads_input;
    bool ignores_filter;
    bool skips_values;  /* Rows are counted and filtered, but no value is stored. */
    bool discards_rows; /* Rows are used to infer the schema, and then discarded. */
    bool allows_sparse; /* The owner can use batches with sparse columns: see sparse.h. */

    /* The builder is full once its buffers pass this size. With 0 it is never full. */
    int64_t batch_bytes;
    filter_strategy strategy;
} builder_settings;

/* How one file spells a column. At most one of the members rules a spelling out. */
typedef struct {
    uint8_t ruled_out;
    spelling_loan loan;
} spelling_answer;

/* The file that a builder's rows come from. */
typedef struct {
    field_separator separator;
    spelling_scope scope; /* That of a column which has not asked yet. */

    /* Finds how the file spells a field. It is not called if `scope` is WHOLE_COLUMN. */
    rowmill_status (*ask)(void *context, const column *field, spelling_answer *answer,
                          rowmill_error *error);
    /* Returns the line of a text of the open row, or 0. It may be NULL. */
    int64_t (*find_line)(void *context, const char *text);
    void *context;

    uint32_t index; /* In the source. */
    bool is_head;   /* The rows are those of the scan's head. */
} builder_file;

/* A value of the open row that did not fit its column. The column holds a null instead. */
typedef struct {
    const column *field;
    rowmill_status status;
    const char *at; /* The value's text, or NULL if it had none. */
    const char *reason;
    int64_t number; /* A builder numbers its faults in order, from 1. */
} cell_fault;

/* What a builder counts for the report. */
typedef struct {
    int64_t rows_filtered;
    int64_t fields_ignored;    /* Values outside the schema, which `on_unknown` ignored. */
    int64_t values_uncompared; /* Values that the filter could not read, and took as null. */
} builder_counts;

/* The part of the row filter that puts and routes use. See table/row/row_filter.h. */
typedef struct {
    bool is_on;
    bool filters;       /* The plan has a filter. Otherwise this only lets rows be aborted. */
    bool prefilters;    /* The filter rejects so many rows that builder_prefilter saves time. */
    bool is_buffering;  /* Events of the open row are being added to `events`. */
    bool pushes_inline; /* The columns that the filter does not read have their ordinary routes. */
    bool watches_rows;  /* Each row must begin with row_filter_begin_row. */
    bool has_file_spellings; /* Each file has its own spellings, in which the filter must read. */
    bool has_pushed; /* Some events are in the columns, so rejecting the row must undo them. */

    /* The struct whose members a public put may store directly. Buffering sets it to NULL. */
    const column *pushes_into;

    /* This is cleared once a column that the filter reads has an alias. A later field of the row
     * could then overwrite the value that was compared, so no verdict is final before the end. */
    bool trusts_verdicts;
    verdict early_verdict; /* The verdict on the fields that have been put, if it can be trusted. */
    ARRAY_OF(row_event) events;
    int64_t events_applied; /* How many events of the open row have reached the columns. */
    struct row_filter_state *state;
} row_filter;

struct rowmill_builder {
    column *row; /* The parent of the row's fields. */
    row_filter row_filter;

    /* The open row must end on the slow path, for example because it has a fault or must be
     * filtered, or because the builder is full. */
    bool needs_slow_path;
    bool awaits_verdict;  /* So must a row that the filter has not yet let go: see row_filter.c. */
    bool may_have_faults; /* If this is clear, the open row has no faults. */

    /* This rises whenever column_is_wanted, column_wants_source or column_is_mixed changes for any
     * column. An adapter that caches those answers must then ask again. */
    uint32_t shape_epoch;

    /* How many more records than rows the batch has. See table/row/held_row.h. */
    int64_t extra_records;

    size_t public_puts; /* How many values have been put by name in the open row. */
    arena scratch;      /* The memory behind builder_scratch. */
    struct builder_state *state;
};

#endif
