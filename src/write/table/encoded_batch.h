/* A batch that a worker has encoded, and that waits for its turn in the output.
 *
 * Text can be many times as large as its batch. So the waiting batches share a budget, and a worker
 * stops when that is used up. The ordering thread does the rest, which it writes as it goes. */
#ifndef WRITE_TABLE_ENCODED_BATCH_H
#define WRITE_TABLE_ENCODED_BATCH_H

#include "write/table/layout.h"
#include "write/text/text.h"

/* The working memory of one thread, for any layout. A zeroed struct is ready. */
typedef struct {
    parquet_encoder *parquet;
    text_encoder text;
    arena cut_arrays;
} batch_encoder;

/* Returns the encoder for Parquet, which is made on first use, or NULL if memory runs out. */
parquet_encoder *batch_encoder_for_parquet(batch_encoder *encoder);

/* Gives the array as the layout writes it, which lasts until the next call. Returns false if memory
 * runs out. */
ROWMILL_MUST_CHECK bool batch_encoder_cut(batch_encoder *encoder, const write_layout *layout,
                                          const struct ArrowArray *array, struct ArrowArray *result,
                                          int64_t *cut_count);
void batch_encoder_free(batch_encoder *encoder);

/* The bytes that waiting batches may still take. It goes below 0 by at most a piece or a batch for
 * each thread. */
typedef _Atomic int64_t encoding_budget;

typedef struct encoded_batch {
    write_layout *layout;
    encoding_budget *budget;
    int64_t size; /* What it has taken from the budget. */
    int64_t row_count;
    int64_t encoded_row_count;
    int64_t cut_count; /* The timestamps that lost digits, in the whole batch. */
    parquet_batch *fragments;
    ARRAY_OF(byte_buffer) pieces;
    text_counts counts; /* Of the pieces. */
} encoded_batch;

/* Returns NULL if the budget is used up, or on any failure, which the ordering thread then meets
 * and reports. The result borrows only the budget. */
encoded_batch *encoded_batch_new(batch_encoder *encoder, write_layout *layout,
                                 const struct ArrowArray *array, encoding_budget *budget);

/* Accepts NULL. */
void encoded_batch_free(encoded_batch *encoded);

#endif
