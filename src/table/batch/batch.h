/* A batch: the rows taken out of a builder, on their way to Arrow. */
#ifndef TABLE_BATCH_BATCH_H
#define TABLE_BATCH_BATCH_H

#include "table/row/builder.h"

/* One column's entries, and what the column knew when they were taken. */
typedef struct batch_column {
    rowmill_text name;
    column_form form;
    unsigned kinds;
    bool repeats;
    bool mixed;
    evidence seen;
    int64_t length;
    int64_t null_count;
    column_buffers entries; /* With bools packed into bits, and dictionary indices for its text. */
    bool is_dictionary;
    column_buffers dictionary;
    int64_t dictionary_length;
    struct batch_column *members;
    size_t member_count;
} batch_column;

typedef struct {
    batch_column rows;
    arena memory;

    /* Set by batch_cast: for each slot of the schema, its series, or NULL if it is all null. */
    const batch_column **by_slot;
} batch;

/* Moves the rows out of a builder that has no open row; they came from this much input. If `only`
 * is not NULL, just that member of the row is moved. NULL if memory runs out. */
batch *builder_take_rows(rowmill_builder *builder, int64_t input_bytes, column *only);

/* Sizes later batches by the rows that it holds, which came from this much input. */
void builder_note_sizes(rowmill_builder *builder, int64_t input_bytes);
void batch_free(batch *rows);

/* Widens the batch to a schema that has learned from its builder. CONVERSION_LOSSY means that its
 * rows must be read again. */
conversion batch_cast(batch *rows, const rowmill_builder *schema);

/* dictionary.c */

/* Makes a dictionary of each text column whose values so far suit dictionary="auto". */
ROWMILL_MUST_CHECK bool builder_choose_dictionaries(rowmill_builder *builder);
ROWMILL_MUST_CHECK bool batch_column_encode_dictionary(batch_column *text, slab_allocator *memory);

#endif
