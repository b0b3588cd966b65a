/* Turns Arrow batches into CSV or JSON Lines. It starts no threads and does no I/O of its own.
 *
 * A batch becomes pieces of about a megabyte, each of whole rows and each compressed by itself. The
 * file is the header and then the pieces in order, so any thread can make any piece. */
#ifndef WRITE_TEXT_TEXT_H
#define WRITE_TEXT_TEXT_H

#include "write/text/schema.h"

/* The working memory of one thread, for any schema. A zeroed struct is ready. */
typedef struct {
    const text_schema *schema;
    struct text_cells *rows; /* The batch, in `memory`. */
    int64_t row_count;
    arena memory;
    byte_buffer page;
    byte_buffer cell; /* The JSON of one list, before it is quoted for CSV. */
    compressor_state compressor;
} text_encoder;

void text_encoder_free(text_encoder *encoder);

/* The functions below return false if memory runs out. */

/* Turns to a batch. The schema and the array are borrowed until its last piece is made. */
ROWMILL_MUST_CHECK bool text_encoder_start(text_encoder *encoder, const text_schema *schema,
                                           const struct ArrowArray *array);

/* Makes the piece that starts at `*row`, and moves `*row` past it. The piece lasts until the next
 * call. */
ROWMILL_MUST_CHECK bool text_encode_piece(text_encoder *encoder, int64_t *row, text_counts *counts,
                                          rowmill_text *piece);

/* Makes the piece that starts the file. For JSON Lines that is an empty piece, which only a
 * compressed file without rows needs. */
ROWMILL_MUST_CHECK bool text_encode_header(text_encoder *encoder, const text_schema *schema,
                                           text_counts *counts, rowmill_text *piece);

#endif
