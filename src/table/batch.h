/* A batch: the rows taken out of a builder, on their way to Arrow. */
#ifndef TABLE_BATCH_H
#define TABLE_BATCH_H

#include "table/control.h"

/* One column's entries, and what the column knew when they were taken. */
typedef struct series {
    rowmill_text name;
    column_form form;
    unsigned kinds;
    bool repeats;
    bool mixed;
    evidence seen;
    int64_t length;
    int64_t null_count;
    vector entries; /* With bools packed into bits, and dictionary indices for its text. */
    bool is_dictionary;
    vector dictionary;
    int64_t dictionary_length;
    struct series *members;
    size_t member_count;
} series;

typedef struct {
    series rows;
    arena memory;

    /* Set by batch_conform: for each slot of the schema, its series, or NULL if it is all null. */
    const series **by_slot;
} batch;

/* Moves the rows out of a builder that has no open row; they came from this much input. If `only`
 * is not NULL, just that member of the row is moved. NULL if memory runs out. */
batch *builder_take_rows(rowmill_builder *builder, int64_t input_bytes, column *only);

/* Sizes later batches by the rows that it holds, which came from this much input. */
void builder_note_sizes(rowmill_builder *builder, int64_t input_bytes);
void batch_free(batch *rows);

/* Widens the batch to a schema that has learned from its builder. CONVERSION_LOSSY means that its
 * rows must be read again. */
conversion batch_conform(batch *rows, const rowmill_builder *schema);

/* dictionary.c */

/* Makes a dictionary of each text column whose values so far suit dictionary="auto". */
ROWMILL_MUST_CHECK bool builder_choose_dictionaries(rowmill_builder *builder);
ROWMILL_MUST_CHECK bool series_encode_dictionary(series *text, slab_allocator *memory);

#endif
