/* A batch holds the rows that were taken out of a builder, on their way to Arrow:
 *
 *     builder --take_rows.h--> batch --cast.h--> batch --arrow_export.h--> ArrowArray
 *
 * A batch belongs to one thread at a time. It does not refer to its builder, and may outlive it. */
#ifndef TABLE_BATCH_BATCH_H
#define TABLE_BATCH_BATCH_H

#include "table/column/column.h"

typedef struct batch_column {
    /* What the builder's column was when its entries were taken. A cast compares this with a later
     * schema. */
    rowmill_text name;
    column_form form;
    unsigned kinds;
    bool repeats;
    bool mixed;
    bool is_open;
    evidence seen;

    int64_t length;
    int64_t null_count;
    column_buffers entries; /* Bools are packed into bits. A dictionary has its indices here. */
    bool is_dictionary;
    column_buffers dictionary;
    int64_t dictionary_length;

    /* A sparse column has these, one for each entry: see base/sparse_array.h. They are in the
     * `own_positions` of the column or of a struct around it. */
    const int32_t *positions;
    block own_positions;

    struct batch_column *members;
    size_t member_count;
} batch_column;

typedef struct {
    batch_column rows;
    bool allows_sparse; /* If set, the export is sparse too, and only for the Parquet encoder. */
    arena memory;

    /* batch_cast sets this. For each column of the schema, by its index, it points to the values,
     * or is NULL if they are all null. */
    const batch_column **by_index;
} batch;

/* Returns a batch that owns no columns and points to those of `rows`, which has been cast. An
 * export frees its batch, so it can be given this one instead. Returns NULL if memory runs out. */
batch *batch_borrow(const batch *rows);

/* Accepts NULL. */
void batch_free(batch *rows);

/* Packs a column of bools from a byte each, as a builder stores them, into Arrow's bits. It leaves
 * any other column alone. */
void batch_column_pack_bools(batch_column *values);

#endif
